import { Button } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { serviceRef, serviceTopic } from "~/api/fleet";
import type { Service } from "~/api/types";
import { Timeline } from "./Timeline";

const halfAnHour = 30 * 60_000;

export default function TimelineTab({ service }: { service: Service }) {
  const broke = Date.parse(service.problem?.since ?? "");
  const before = !Number.isNaN(broke) && {
    environmentType: service.environmentType,
    since: new Date(broke - halfAnHour).toISOString(),
    until: new Date(broke + 60_000).toISOString(),
  };
  return (
    <Timeline about={{ service: serviceRef(service) }} topic={serviceTopic(service)}>
      {before && (
        <Button h={28} fz="xs" ml="auto" renderRoot={(props) => <Link to="/timeline" search={before} {...props} />}>
          What changed in {service.environmentType.toLowerCase()} before this broke?
        </Button>
      )}
    </Timeline>
  );
}
