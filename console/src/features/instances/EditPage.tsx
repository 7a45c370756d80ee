import { useQuery } from "@tanstack/react-query";
import { instancePath } from "~/api/fleet";
import { declaredInConfig } from "~/lib/format";
import { usePathParams } from "~/lib/url";
import { Notice } from "~/ui/Notice";
import { Page } from "~/ui/Page";
import { Loaded } from "~/ui/States";
import { AccountSetup } from "./AccountSetup";
import classes from "./Connect.module.css";
import { InstanceForm } from "./InstanceForm";
import { instanceQuery, settingsTrail } from "./queries";

export default function EditPage() {
  const { name } = usePathParams<{ name: string }>();
  const query = useQuery(instanceQuery(name));
  return (
    <Page
      title="Edit the instance"
      trail={[...settingsTrail, { label: query.data?.title ?? name, to: instancePath(name) }]}
    >
      <Loaded query={query} rows={8}>
        {(instance) =>
          instance.fromFile ? (
            <Notice>{declaredInConfig("This instance")}</Notice>
          ) : (
            <div className={classes.layout}>
              <InstanceForm instance={instance} />
              <AccountSetup />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
