import { Button } from "@mantine/core";
import { useState } from "react";
import { useWrite } from "~/api/useWrite";
import { Dialog } from "~/ui/Dialog";

interface RemoveProps {
  verb: string;
  what: string;
  send: () => Promise<unknown>;
  /** What follows from it. */
  children: string;
}

/** A row's button, which asks first. */
export function RemoveButton(props: RemoveProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button h={26} fz="xs" aria-label={`${props.verb} ${props.what}`} onClick={() => setAsking(true)}>
        {props.verb}
      </Button>
      {asking && <ConfirmDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function ConfirmDialog({ verb, what, send, children, onClose }: RemoveProps & { onClose: () => void }) {
  const remove = useWrite("access", send, onClose);
  return (
    <Dialog
      title={`${verb} ${what}?`}
      submitLabel={verb}
      danger
      request={remove}
      onSubmit={remove.mutate}
      onClose={onClose}
    >
      <p>{children}</p>
    </Dialog>
  );
}
