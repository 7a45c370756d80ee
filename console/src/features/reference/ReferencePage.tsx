import { IconSearchOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { apiUrl, fetchJson } from "~/api/client";
import { groupBy } from "~/lib/maps";
import { useUrlState } from "~/lib/url";
import { CodeBlock } from "~/ui/CodeBlock";
import { DownloadButton } from "~/ui/DownloadButton";
import { Page, Panel, Toolbar } from "~/ui/Page";
import { SearchInput } from "~/ui/SearchInput";
import { Empty, Loaded } from "~/ui/States";
import { type Description, listRoutes } from "./openapi";
import { RouteEntry } from "./RouteEntry";

export default function ReferencePage() {
  const [params, update] = useUrlState();
  const search = params.get("search") ?? "";
  const query = useQuery({
    queryKey: ["openapi"],
    queryFn: ({ signal }) => fetchJson<Description>("/openapi.json", signal),
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <Page
      layout="narrow"
      title="API reference"
      description="The console and the command line use only these routes. Send a bearer token; errors are RFC 9457 problems."
      actions={
        <DownloadButton href={apiUrl("/openapi.json")} filename="openapi.json">
          OpenAPI file
        </DownloadButton>
      }
    >
      <CodeBlock
        label="the example"
        code={`curl -H "Authorization: Bearer $ARGOSY_TOKEN" '${apiUrl("/services?status=failed")}'`}
      />
      <Toolbar>
        <SearchInput label="Search routes" value={search} onChange={(search) => update({ search })} />
      </Toolbar>
      <Loaded query={query}>
        {(description) => {
          const routes = listRoutes(description).filter(({ method, path, summary }) =>
            `${method} ${path} ${summary}`.toLowerCase().includes(search.trim().toLowerCase()),
          );
          if (routes.length === 0) return <Empty icon={IconSearchOff} title="No route matches" />;
          return [...groupBy(routes, (route) => route.tags?.[0] ?? "Other")].map(([tag, members]) => (
            <Panel key={tag} title={tag.charAt(0).toUpperCase() + tag.slice(1).replace("-", " ")} flush>
              {members.map((route) => (
                <RouteEntry key={route.method + route.path} route={route} description={description} />
              ))}
            </Panel>
          ));
        }}
      </Loaded>
    </Page>
  );
}
