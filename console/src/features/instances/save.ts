import { answer, api } from "~/api/client";
import type { Instance, InstanceInput } from "~/api/types";

export const testInstance = (body: InstanceInput) => answer(api.POST("/instance-tests", { body }));

export const addInstance = (body: InstanceInput) => answer(api.POST("/instances", { body }));

export function updateInstance({ name, ...body }: InstanceInput): Promise<Instance> {
  return answer(api.PATCH("/instances/{name}", { params: { path: { name } }, body }));
}

export const leaveDemo = () => answer(api.POST("/demo/leave"));
