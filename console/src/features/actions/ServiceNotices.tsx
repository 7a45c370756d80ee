import { IconPlayerPause, IconProgress } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useAbilities } from "~/api/abilities";
import { api, unwrap } from "~/api/client";
import { serviceParams } from "~/api/fleet";
import type { Service } from "~/api/types";
import { notifyFailure } from "~/lib/notify";
import { GuardedButton } from "~/ui/GuardedButton";
import { Notice } from "~/ui/Notice";
import { Ago, Elapsed } from "~/ui/Time";
import { useRefusals } from "~/ui/useRefusals";
import { ResumeDialog } from "./PauseDialogs";

export default function ServiceNotices({ service }: { service: Service }) {
  return (
    <>
      <Paused service={service} />
      <Running service={service} />
    </>
  );
}

function Running({ service }: { service: Service }) {
  const refusal = useRefusals(service);
  const cancel = useMutation({
    // Naming the run keeps a late click from stopping a newer one.
    mutationFn: (run: number) =>
      unwrap(
        api.POST("/services/{instance}/{appNamespace}/{name}/cancel", {
          params: serviceParams(service),
          body: { run },
        }),
      ),
    onError: (error) => notifyFailure("Nothing was cancelled", error),
  });
  const last = service.lastOperation;
  if (last?.status !== "running") return null;
  const stopping = last.phase === "Terminating";
  return (
    <Notice
      tone="busy"
      icon={IconProgress}
      title={
        <>
          Run {last.number} {stopping ? "is being cancelled, after" : "has been running for"}{" "}
          <Elapsed since={last.startedAt} />
        </>
      }
      action={
        <GuardedButton
          key={last.number}
          refusal={refusal("sync")}
          loading={cancel.isPending || stopping}
          onClick={() => cancel.mutate(last.number)}
        >
          Cancel the run
        </GuardedButton>
      }
    >
      {last.message}
    </Notice>
  );
}

function Paused({ service }: { service: Service }) {
  const refusal = useRefusals(service);
  const remedy = useAbilities(service).data?.pauseOutlook.remedy;
  const [resuming, setResuming] = useState(false);
  const { pause } = service;
  if (!pause) return null;
  return (
    <>
      <Notice
        tone={pause.overridden ? "bad" : "warn"}
        icon={pause.overridden ? undefined : IconPlayerPause}
        title={
          <>
            Auto-sync paused by {pause.actor} <Ago time={pause.at} />
            {pause.overridden && ", but something has turned it on again"}
          </>
        }
        action={
          <GuardedButton refusal={refusal("pause")} onClick={() => setResuming(true)}>
            Resume auto-sync
          </GuardedButton>
        }
      >
        {pause.reason && <p>“{pause.reason}”</p>}
        {pause.overridden ? (
          <p>New commits are being deployed, and a rollback does not stay. {remedy}</p>
        ) : (
          service.autoSync && <p>Argo CD has not confirmed the pause yet.</p>
        )}
      </Notice>
      {resuming && <ResumeDialog service={service} onClose={() => setResuming(false)} />}
    </>
  );
}
