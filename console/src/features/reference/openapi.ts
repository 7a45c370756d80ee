/** The parts of OpenAPI 3.1 that the reference shows. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

interface Body {
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

interface Operation {
  summary?: string;
  description?: string;
  tags?: string[];
  "x-right"?: string;
  parameters?: { name: string; in: string; description?: string; required?: boolean; schema?: Schema }[];
  requestBody?: Body;
  responses?: Record<string, Body>;
}

export interface Description {
  paths: Record<string, Record<string, Operation>>;
  components?: { schemas?: Record<string, Schema> };
}

export interface Route extends Operation {
  method: string;
  path: string;
}

export function listRoutes(description: Description): Route[] {
  return Object.entries(description.paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

const refName = (ref: string) => ref.slice(ref.lastIndexOf("/") + 1);

export function typeName(schema: Schema = {}): string {
  if (schema.$ref) return refName(schema.$ref);
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.items) return schema.items.enum ? `(${typeName(schema.items)})[]` : `${typeName(schema.items)}[]`;
  if (typeof schema.additionalProperties === "object") return `map of ${typeName(schema.additionalProperties)}`;
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(typeName).join(" | ");
  return [schema.type ?? "any"]
    .flat()
    .map((type) => (type === "string" ? (schema.format ?? type) : type))
    .join(" | ");
}

/** The object whose fields a schema leads to, through references, lists and maps. */
export function objectOf(description: Description, schema: Schema | undefined): Schema | undefined {
  if (!schema || schema.properties) return schema;
  if (schema.$ref) return objectOf(description, description.components?.schemas?.[refName(schema.$ref)]);
  const values = typeof schema.additionalProperties === "object" ? schema.additionalProperties : undefined;
  return objectOf(description, schema.items ?? values ?? (schema.anyOf ?? schema.oneOf)?.[0]);
}
