import { Button, Checkbox, Group, Modal, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, apiUrl, unwrap } from "~/api/client";
import { refreshTopics } from "~/api/queryClient";
import type { Cluster } from "~/api/types";
import { CodeBlock } from "~/ui/CodeBlock";
import { Dialog } from "~/ui/Dialog";
import { Notice } from "~/ui/Notice";
import { Mark } from "~/ui/Status";
import classes from "./Cluster.module.css";
import { agentAppearances } from "./marks";

const ownUrl = () => new URL(apiUrl(""), location.href).href.replace(/\/api\/v1\/?$/, "");

export function InstallAgent({ cluster: { name, agent }, onClose }: { cluster: Cluster; onClose: () => void }) {
  const [server, setServer] = useState(ownUrl);
  const [image, setImage] = useState("");
  const [allow, setAllow] = useState("http://argocd-server.argocd/");
  const [shell, setShell] = useState(false);
  const [kubelet, setKubelet] = useState(false);
  const create = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/clusters/{name}/agent-manifest", {
          params: { path: { name } },
          body: { server, image, allow: allow.split(/[\s,]+/).filter(Boolean), shell, kubelet },
        }),
      ),
    onSuccess: () => refreshTopics("topology"),
    gcTime: 0,
  });
  const title = `Install the agent on ${name}`;

  if (create.data) {
    return (
      <Modal opened onClose={onClose} title={title} size={720} closeOnClickOutside={false}>
        <Stack gap="md">
          <p>Run this against the cluster. It holds the agent's token, which is shown only now.</p>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <div className={classes.command} tabIndex={0}>
            <CodeBlock code={create.data.command} label="the command" />
          </div>
          <Group justify="space-between">
            <span role="status">
              <Mark appearance={agentAppearances[agent?.state ?? "waiting"]} />
            </span>
            <Button variant="filled" onClick={onClose}>
              Done
            </Button>
          </Group>
        </Stack>
      </Modal>
    );
  }
  return (
    <Dialog
      title={title}
      size={560}
      submitLabel="Make the command"
      request={create}
      onSubmit={create.mutate}
      onClose={onClose}
    >
      {agent?.state === "connected" && (
        <Notice tone="warn">This makes a new token. The running agent is cut off until you run the command.</Notice>
      )}
      <TextInput
        data-autofocus
        label="Image"
        description="An image of Argosy that the cluster can pull."
        placeholder="registry.example.com/argosy:1.0"
        required
        withAsterisk={false}
        value={image}
        onChange={(event) => setImage(event.currentTarget.value)}
      />
      <TextInput
        label="Argosy's URL"
        description="As a pod in the cluster reaches it. The agent dials out, so no port is opened."
        required
        withAsterisk={false}
        value={server}
        onChange={(event) => setServer(event.currentTarget.value)}
      />
      <TextInput
        label="Argo CD servers to carry"
        description="URLs with commas between, or none. The agent refuses every other address."
        value={allow}
        onChange={(event) => setAllow(event.currentTarget.value)}
      />
      <Checkbox
        label="Let it open shells"
        description="Otherwise it only reads pods, logs, events, nodes and metrics."
        checked={shell}
        onChange={(event) => setShell(event.currentTarget.checked)}
      />
      <Checkbox
        label="Let it read metrics from kubelets"
        description="Only for a cluster with no metrics-server. It takes the broad right nodes/proxy."
        checked={kubelet}
        onChange={(event) => setKubelet(event.currentTarget.checked)}
      />
    </Dialog>
  );
}
