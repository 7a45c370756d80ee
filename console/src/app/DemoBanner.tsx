import { Button } from "@mantine/core";
import { IconFlask } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, unwrap } from "~/api/client";
import { notifyFailure } from "~/lib/notify";
import classes from "./Shell.module.css";

export function DemoBanner({ realData }: { realData: boolean }) {
  const leave = useMutation({
    mutationFn: () => unwrap(api.POST("/demo/leave")),
    onSuccess: () => window.location.assign(document.baseURI),
    onError: (error) => notifyFailure("Could not leave the demo", error),
  });
  return (
    <section className={classes.banner} data-tone="busy" aria-label="Demo">
      <IconFlask size={15} aria-hidden />
      <p>
        <span className="strong">Demo fleet.</span>{" "}
        <span className={classes.wideOnly}>
          Everything here is simulated, so try any action.{realData && " Your real fleet is kept apart."}
        </span>
      </p>
      {realData && (
        <Button size="compact-xs" fz="xs" h={24} px={8} loading={leave.isPending} onClick={() => leave.mutate()}>
          Open the real fleet
        </Button>
      )}
      <Button component={Link} to="/settings/argocd/connect" size="compact-xs" fz="xs" h={24} px={8}>
        Connect your Argo CD
      </Button>
    </section>
  );
}
