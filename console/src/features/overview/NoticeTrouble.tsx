import { Button } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useRights } from "~/api/session";
import type { Schemas } from "~/api/types";
import { plural } from "~/lib/format";
import { Notice } from "~/ui/Notice";

/** Says that alerts do not reach their receivers, which nothing else would. */
export function NoticeTrouble({ trouble }: { trouble?: Schemas["DeliveryTrouble"] }) {
  const admin = useRights()("admin");
  if (!trouble) return null;
  const { lost, latest } = trouble;
  return (
    <Notice
      tone={lost > 0 ? "bad" : "warn"}
      title={lost > 0 ? `${plural(lost, "alert notice")} never arrived` : "Alert notices are not arriving"}
      action={
        admin && (
          <Button renderRoot={(props) => <Link to="/alerts" search={{ view: "deliveries" }} {...props} />}>
            See the deliveries
          </Button>
        )
      }
    >
      {latest}
    </Notice>
  );
}
