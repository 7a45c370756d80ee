import { Button } from "@mantine/core";
import { IconFlask } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import classes from "./Shell.module.css";

export function DemoBanner() {
  return (
    <section className={classes.banner} data-tone="busy" aria-label="Demo">
      <IconFlask size={15} aria-hidden />
      <p>
        <span className="strong">Demo fleet.</span>{" "}
        <span className={classes.wideOnly}>Everything here is simulated, so try any action.</span>
      </p>
      <Button component={Link} to="/settings/argocd/connect" size="compact-xs" fz="xs" h={24} px={8}>
        Connect your Argo CD
      </Button>
    </section>
  );
}
