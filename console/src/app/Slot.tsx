import { useRights } from "~/api/session";
import { Boundary } from "~/ui/Boundary";
import type { SlotProps } from "./feature";
import { contributions } from "./features";

/** Shows what features have contributed to a place. One that breaks leaves the others standing. */
export function Slot<Name extends keyof SlotProps>({ name, props }: { name: Name; props: SlotProps[Name] }) {
  const may = useRights();
  return contributions(name).map(
    ({ component: Component, right }, position) =>
      may(right, "service" in props ? props.service : undefined) && (
        // biome-ignore lint/suspicious/noArrayIndexKey: contributions are fixed when the console is built
        <Boundary key={position} fallback={null}>
          <Component {...props} />
        </Boundary>
      ),
  );
}
