import { useMutation } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";
import { serviceParams } from "~/api/fleet";
import type { Service } from "~/api/types";
import { notifyFailure } from "~/lib/notify";

/** Cancels a run by its number, which keeps a late click from stopping a newer one. */
export function useCancel(service: Service) {
  return useMutation({
    mutationFn: (run: number) =>
      unwrap(
        api.POST("/services/{instance}/{appNamespace}/{name}/cancel", {
          params: serviceParams(service),
          body: { run },
        }),
      ),
    onError: (error) => notifyFailure("Nothing was cancelled", error),
  });
}
