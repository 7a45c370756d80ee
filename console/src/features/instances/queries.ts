import { queryOptions } from "@tanstack/react-query";
import { answer, api } from "~/api/client";

export const settingsTrail = [{ label: "Argo CD", to: "/settings/argocd" }];

export const instanceQuery = (name: string) =>
  queryOptions({
    queryKey: ["instance", name],
    queryFn: ({ signal }) => answer(api.GET("/instances/{name}", { params: { path: { name } }, signal })),
    meta: { topics: ["instances", "services"] },
  });
