import type { Query } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { emitChange, withChanges } from "./changes";
import { apiUrl } from "./client";
import { followStream, type StreamHandlers } from "./eventStream";
import { type ServicePage, serviceKey, servicePagesKey, serviceTopic } from "./fleet";
import { queryClient, sessionKey } from "./queryClient";
import type { Change, Service } from "./types";

/** Whether the page is being kept current. The sidebar shows it. */
export type StreamState = "connecting" | "live" | "reconnecting";

const minDelay = 500;
const maxDelay = 2000;
const delayPerChange = 20;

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
    const delay = Math.min(Math.max(minDelay, changes * delayPerChange), maxDelay);
    timer = window.setTimeout(flush, delay);
    changes = 0;
  }

  return {
    add(follows: (topic: string) => boolean, changed = 0) {
      changes += changed;
      for (const query of queryClient.getQueryCache().getAll()) {
        if (query.meta?.topics?.some(follows)) due.add(query);
      }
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
    if (items === page.items) continue;
    queryClient.setQueryData(queryKey, { ...page, items }, { updatedAt: state.dataUpdatedAt });
  }
}

/** Follows the fleet while the tab is visible, until the returned function is called. */
function connect(report: (state: StreamState) => void): () => void {
  const refetcher = createRefetcher();
  const fleetRefetcher = createRefetcher();
  let connection: AbortController | undefined;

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
    emitChange(change);
  }

  const handlers: StreamHandlers = {
    url: () => apiUrl("/stream"),
    onOpen: () => report("live"),
    // A connection's first event says to fetch everything again, which covers what was missed.
    onEvent(name, data) {
      if (name === "change") apply(data as Change);
    },
    onBreak() {
      report("reconnecting");
      // The session may have ended, and then the shell gives way to the sign-in form.
      void queryClient.invalidateQueries({ queryKey: sessionKey });
      return "reconnect";
    },
  };

  const close = () => connection?.abort();

  function open() {
    close();
    connection = new AbortController();
    void followStream(handlers, connection.signal);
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
export function useFleetStream(): StreamState {
  const [state, setState] = useState<StreamState>("connecting");
  useEffect(() => connect(setState), []);
  return state;
}
