import { IconLock } from "@tabler/icons-react";
import { useRights, useSession } from "~/api/session";
import { Notice } from "~/ui/Notice";
import { Page } from "~/ui/Page";
import { Empty } from "~/ui/States";
import { AccountSetup } from "./AccountSetup";
import classes from "./Connect.module.css";
import { InstanceForm } from "./InstanceForm";
import { settingsTrail } from "./queries";

export default function ConnectPage() {
  const admin = useRights()("admin");
  const demo = useSession()?.demo;
  return (
    <Page
      title="Connect Argo CD"
      trail={settingsTrail}
      description="Argosy tests the connection first, and saves nothing if the test fails."
    >
      {!admin ? (
        <Empty icon={IconLock} title="You do not have access to this">
          Only an administrator can connect an instance.
        </Empty>
      ) : (
        <>
          {demo && (
            <Notice tone="busy">
              Connecting ends the demo. Its simulated fleet is thrown away, and never mixes with yours.
            </Notice>
          )}
          <div className={classes.layout}>
            <InstanceForm />
            <AccountSetup />
          </div>
        </>
      )}
    </Page>
  );
}
