import { Button, Stack } from "@mantine/core";
import { IconTerminal2 } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";
import { useSession } from "~/api/session";
import { useUrlState } from "~/lib/url";
import { CodeBlock } from "~/ui/CodeBlock";
import { FormError } from "~/ui/Notice";
import { Page, Panel } from "~/ui/Page";
import { Empty } from "~/ui/States";

/** Where `argosy login` sends the browser. The code goes only to this machine's loopback, or onto the page. */
export default function LoginPage() {
  const [params] = useUrlState();
  const name = useSession()?.name;
  const challenge = params.get("challenge") ?? "";
  const port = /^\d{4,5}$/.exec(params.get("port") ?? "")?.[0];
  const approve = useMutation({
    mutationFn: () => unwrap(api.POST("/session/login-codes", { body: { challenge } })),
    onSuccess: ({ code }) => {
      if (port) window.location.assign(`http://127.0.0.1:${port}/?${new URLSearchParams({ code })}`);
    },
  });
  return (
    <Page title="Sign in the command line" layout="narrow">
      <Panel>
        {!/^[0-9a-f]{64}$/.test(challenge) ? (
          <Empty icon={IconTerminal2} title="This address is incomplete">
            Run <code>argosy login</code>, and open the whole address that it prints.
          </Empty>
        ) : approve.data ? (
          <Stack gap="sm">
            <p>Paste this code into your terminal within five minutes. Give it to nobody else.</p>
            <CodeBlock code={approve.data.code} label="the code" />
          </Stack>
        ) : (
          <Empty
            icon={IconTerminal2}
            tone="busy"
            title={`Let the command line act as ${name}?`}
            action={
              <Button variant="filled" loading={approve.isPending} onClick={() => approve.mutate()}>
                Sign it in
              </Button>
            }
          >
            Go on only if you have just run <code>argosy login</code> yourself.
          </Empty>
        )}
        <FormError error={approve.error} />
      </Panel>
    </Page>
  );
}
