import { queryClient } from "~/api/queryClient";
import { notifyFailure } from "~/lib/notify";

/** Shows the failure of any write whose form was closed while it was on its way, unless it does so itself. */
export function showUnseenFailures() {
  const abandoned = new WeakSet<object>();
  queryClient.getMutationCache().subscribe((event) => {
    if (event.type === "observerRemoved") abandoned.add(event.mutation);
    if (event.type !== "updated" || event.action.type !== "error") return;
    if (abandoned.has(event.mutation) && !event.mutation.options.onError)
      notifyFailure("What you sent before closing the form failed", event.action.error);
  });
}
