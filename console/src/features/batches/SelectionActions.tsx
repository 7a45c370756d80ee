import { Button } from "@mantine/core";
import { useState } from "react";
import type { Batch, ServiceSelection } from "~/api/types";
import { BatchDialog } from "./BatchDialog";
import { verbs } from "./labels";

const kinds = Object.keys(verbs) as Batch["kind"][];

export default function SelectionActions({ selection }: { selection: ServiceSelection }) {
  const [opened, setOpened] = useState<Batch["kind"]>();
  return (
    <>
      {kinds.map((kind) => (
        <Button key={kind} variant={kind === "sync" ? "filled" : "default"} onClick={() => setOpened(kind)}>
          {verbs[kind]}
        </Button>
      ))}
      {opened && <BatchDialog kind={opened} selection={selection} onClose={() => setOpened(undefined)} />}
    </>
  );
}
