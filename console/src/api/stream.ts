import type { Query } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { announce, withChanges } from "./changes";
import { apiUrl } from "./client";
import { type ServicePage, serviceKey, servicePagesKey, serviceTopic } from "./fleet";
import { queryClient, sessionKey } from "./queryClient";
import type { Change, Service } from "./types";

export type StreamState = "connecting" | "live" | "reconnecting";

const shortestPause = 500;
const longestPause = 2000;
const pauseForEachChange = 20;
const longestRetry = 10_000;

/** Gathers topics, so that each query has one request at a time, and fewer the busier its topics are. */
function createRefetcher() {
  const due = new Set<Query>();
  let timer: number | undefined;
  let changes = 0;

  function flush() {
    timer = undefined;
    if (due.size === 0) return;
    // An answer that is already on its way may be older than the change, so its query stays due.
    const ready = new Set([...due].filter((query) => query.state.fetchStatus === "idle"));
    for (const query of ready) due.delete(query);
    void queryClient.invalidateQueries({ predicate: (query) => ready.has(query) });
    timer = window.setTimeout(flush, Math.min(Math.max(shortestPause, changes * pauseForEachChange), longestPause));
    changes = 0;
  }

  return {
    add(follows: (topic: string) => boolean, changed = 0) {
      changes += changed;
      for (const query of queryClient.getQueryCache().getAll()) if (query.meta?.topics?.some(follows)) due.add(query);
      if (timer === undefined) flush();
    },
    stop: () => window.clearTimeout(timer),
  };
}

/** Rows change at once. Only their order and the counts wait for the next fetch. */
function patchPages(changed: Service[]) {
  for (const { queryKey, state } of queryClient.getQueryCache().findAll({ queryKey: [servicePagesKey] })) {
    const page = state.data as ServicePage | undefined;
    if (!page || state.status === "error") continue;
    const items = withChanges(page.items, changed);
    if (items !== page.items)
      queryClient.setQueryData(queryKey, { ...page, items }, { updatedAt: state.dataUpdatedAt });
  }
}

function connect(report: (state: StreamState) => void): () => void {
  const refetcher = createRefetcher();
  const fleetRefetcher = createRefetcher();
  let source: EventSource | undefined;
  let retry: number | undefined;
  let failures = 0;

  function apply(change: Change) {
    const topics = new Set<string>();
    if (change.instances) topics.add("instances");
    if (change.topology) topics.add("topology").add("services");
    for (const service of change.services) {
      topics.add(serviceTopic(service));
      if (queryClient.getQueryData(serviceKey(service))) queryClient.setQueryData(serviceKey(service), service);
    }
    if (change.removed.length > 0) topics.add("services").add("removals");
    refetcher.add((topic) => change.reset || topics.has(topic));
    if (change.services.length > 0) {
      patchPages(change.services);
      fleetRefetcher.add((topic) => topic === "services", change.services.length);
    }
    announce(change);
  }

  function close() {
    window.clearTimeout(retry);
    source?.close();
  }

  function open() {
    close();
    source = new EventSource(apiUrl("/stream"));
    // Its first event says to fetch everything again, which covers what was missed.
    source.addEventListener("change", (event) => apply(JSON.parse(event.data)));
    source.onopen = () => {
      failures = 0;
      report("live");
    };
    // The browser gives up for good after an error status, so the retrying is done here.
    source.onerror = () => {
      close();
      report("reconnecting");
      void queryClient.invalidateQueries({ queryKey: sessionKey });
      retry = window.setTimeout(open, Math.min(500 * 2 ** failures++, longestRetry));
    };
  }

  // Over HTTP/1.1 a browser keeps six connections to a host, which six hidden tabs would use up.
  const followVisibility = () => (document.hidden ? close() : open());
  document.addEventListener("visibilitychange", followVisibility);
  followVisibility();
  return () => {
    document.removeEventListener("visibilitychange", followVisibility);
    refetcher.stop();
    fleetRefetcher.stop();
    close();
  };
}

/** Owns the tab's one event stream, and keeps the query cache current from it. Only the shell calls it. */
export function useStream(): StreamState {
  const [state, setState] = useState<StreamState>("connecting");
  useEffect(() => connect(setState), []);
  return state;
}
