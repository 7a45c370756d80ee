import { api, unwrap } from "~/api/client";
import type { Instance, InstanceInput } from "~/api/types";

export const testInstance = (body: InstanceInput) => unwrap(api.POST("/instance-tests", { body }));

export const addInstance = (body: InstanceInput) => unwrap(api.POST("/instances", { body }));

export function updateInstance({ name, ...body }: InstanceInput): Promise<Instance> {
  return unwrap(api.PATCH("/instances/{name}", { params: { path: { name } }, body }));
}

export const leaveDemo = () => unwrap(api.POST("/demo/leave"));
