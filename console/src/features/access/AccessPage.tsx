import { useUrlState } from "~/lib/url";
import { Page, Toolbar } from "~/ui/Page";
import { Segments } from "~/ui/Segments";
import { Grants } from "./Grants";
import { People } from "./People";
import { Sessions } from "./Sessions";
import { Tokens } from "./Tokens";
import { UserAccess } from "./UserAccess";

const views = [
  { id: "grants", label: "Grants", content: <Grants /> },
  { id: "people", label: "People", content: <People /> },
  { id: "sessions", label: "Sessions", content: <Sessions all /> },
  { id: "tokens", label: "Tokens", content: <Tokens /> },
  { id: "check", label: "Check a user", content: <UserAccess /> },
] as const;

export default function AccessPage() {
  const [params, update] = useUrlState();
  const view = views.find(({ id }) => id === params.get("view")) ?? views[0];
  return (
    <Page title="Access" description="Who may do what. A change takes effect at once, on open streams and shells too.">
      <Toolbar>
        <Segments
          label="View"
          choices={Object.fromEntries(views.map(({ id, label }) => [id, label]))}
          value={view.id}
          onChange={(view) => update({ view, user: undefined, group: undefined })}
        />
      </Toolbar>
      {view.content}
    </Page>
  );
}
