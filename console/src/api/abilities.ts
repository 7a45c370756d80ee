import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { serviceParams, serviceTopic } from "./fleet";
import type { Service } from "./types";

/** Asks which actions the caller may take on a service, and whether a pause would hold. */
export function useAbilities(service: Service) {
  return useQuery({
    queryKey: ["abilities", service.id],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/abilities", { params: serviceParams(service), signal }),
      ),
    meta: { topics: [serviceTopic(service), "instances"] },
  });
}
