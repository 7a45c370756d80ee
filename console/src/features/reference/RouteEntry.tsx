import { type ReactNode, useState } from "react";
import { Tag, type Tone } from "~/ui/Status";
import { type Description, objectOf, type Route, type Schema, typeName } from "./openapi";
import classes from "./RouteEntry.module.css";

const tones: Record<string, Tone> = { GET: "busy", POST: "good", DELETE: "bad" };

/** Renders its contents only once opened, since schemas nest without end. */
function Disclosure({ summary, className, children }: { summary: ReactNode; className?: string; children: ReactNode }) {
  const [opened, setOpened] = useState(false);
  return (
    <details className={className} onToggle={(event) => setOpened(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {opened && children}
    </details>
  );
}

export function RouteEntry({ route, description }: { route: Route; description: Description }) {
  const bodies = [
    ["Request", route.requestBody] as const,
    ...Object.entries(route.responses ?? {}).map(
      ([status, body]) => [status === "default" ? "Error" : `Response ${status}`, body] as const,
    ),
  ];
  return (
    <Disclosure
      className={classes.route}
      summary={
        <>
          <span className={classes.method}>
            <Tag tone={tones[route.method] ?? "warn"}>{route.method}</Tag>
          </span>
          <code className="wrap">{route.path}</code>
          <span className="muted">{route.summary}</span>
        </>
      }
    >
      <div className={classes.body}>
        {route.description && <p>{route.description}</p>}
        {route["x-right"] && (
          <p className="muted">
            Right needed: <code>{route["x-right"]}</code>
          </p>
        )}
        {route.parameters && (
          <div>
            <h3>Parameters</h3>
            {route.parameters.map((parameter) => (
              <Field
                key={parameter.name}
                name={parameter.name}
                schema={{ ...parameter.schema, description: parameter.description }}
                remark={parameter.in}
                description={description}
              />
            ))}
          </div>
        )}
        {bodies.map(([title, body]) => {
          if (!body) return null;
          const [mediaType, content] = Object.entries(body.content ?? {})[0] ?? [];
          return (
            <div key={title}>
              <h3>
                {title} <span className="muted">{mediaType ?? body.description}</span>
              </h3>
              <Fields schema={content?.schema} description={description} />
            </div>
          );
        })}
      </div>
    </Disclosure>
  );
}

function Fields({ schema, description }: { schema: Schema | undefined; description: Description }) {
  const object = objectOf(description, schema);
  return Object.entries(object?.properties ?? {}).map(([name, field]) => (
    <Field
      key={name}
      name={name}
      schema={field}
      remark={object?.required?.includes(name) ? undefined : "optional"}
      description={description}
    />
  ));
}

function Field({
  name,
  schema,
  remark,
  description,
}: {
  name: string;
  schema: Schema;
  remark?: string;
  description: Description;
}) {
  const line = (
    <>
      <code className="strong">{name}</code> <code className={classes.type}>{typeName(schema)}</code>{" "}
      <span className="muted">
        {[remark, schema.default !== undefined && `default ${schema.default}`, schema.description]
          .filter(Boolean)
          .join(" · ")}
      </span>
    </>
  );
  if (!objectOf(description, schema)) return <div className={classes.field}>{line}</div>;
  return (
    <Disclosure className={classes.field} summary={line}>
      <Fields schema={schema} description={description} />
    </Disclosure>
  );
}
