import { Button, NativeSelect, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { useRights } from "~/api/session";
import { useWrite } from "~/api/useWrite";
import { formatTime, hoursFromNow } from "~/lib/time";
import { Dialog } from "~/ui/Dialog";
import { FormError } from "~/ui/Notice";
import { Panel } from "~/ui/Page";
import { Row, Rows } from "~/ui/Rows";
import { Loaded } from "~/ui/States";
import { Tag } from "~/ui/Status";
import { silencesQuery } from "./queries";

export function Silences() {
  const operator = useRights()("operate");
  const [adding, setAdding] = useState(false);
  const end = useWrite("alerts", (id: string) => unwrap(api.DELETE("/silences/{id}", { params: { path: { id } } })));
  return (
    <Loaded query={useQuery(silencesQuery)} rows={2}>
      {({ items }) => (
        <Panel
          title="Silences"
          note={items.length}
          flush={items.length > 0}
          actions={operator && <Button onClick={() => setAdding(true)}>Add a silence</Button>}
        >
          <FormError error={end.error} />
          {items.length === 0 && <p className="muted">Nothing is silenced.</p>}
          {items.length > 0 && (
            <Rows aria-label="Silences">
              {items.map(({ id = "", subject, rule, author, until, reason }) => (
                <Row
                  key={id}
                  title={
                    <>
                      <span className="strong">{subject ?? "Everything"}</span>
                      <Tag>{rule ?? "any rule"}</Tag>
                    </>
                  }
                  end={
                    operator && (
                      <Button h={26} fz="xs" onClick={() => end.mutate(id)}>
                        End now
                      </Button>
                    )
                  }
                >
                  By {author}, until {formatTime(until)}. {reason}
                </Row>
              ))}
            </Rows>
          )}
          {adding && <SilenceDialog scope={{ rule: "", subject: "" }} onClose={() => setAdding(false)} />}
        </Panel>
      )}
    </Loaded>
  );
}

const durations = [
  { value: "1", label: "1 hour" },
  { value: "4", label: "4 hours" },
  { value: "24", label: "1 day" },
  { value: "168", label: "1 week" },
];

export function SilenceDialog({ scope, onClose }: { scope: { rule: string; subject: string }; onClose: () => void }) {
  const [draft, setDraft] = useState({ rule: scope.rule, subject: scope.subject, reason: "", hours: "1" });
  const field = (name: keyof typeof draft) => ({
    value: draft[name],
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setDraft({ ...draft, [name]: currentTarget.value }),
  });
  const add = useWrite(
    "alerts",
    () => {
      const { hours, ...silence } = draft;
      const until = hoursFromNow(Number(hours));
      return unwrap(api.POST("/silences", { body: { ...silence, until } }));
    },
    onClose,
  );
  return (
    <Dialog title="Silence alerts" submitLabel="Silence" request={add} onSubmit={add.mutate} onClose={onClose}>
      <TextInput
        label="Service"
        description="Or “instance NAME” or “cluster NAME”, with all its services. Empty is all."
        {...field("subject")}
      />
      <TextInput label="Rule" description="Empty is any rule." {...field("rule")} />
      <NativeSelect label="For" data={durations} {...field("hours")} />
      <TextInput label="Reason" data-autofocus {...field("reason")} />
    </Dialog>
  );
}
