import { createContext, use } from "react";
import { useRights } from "~/api/session";
import { ErrorBoundary } from "./ErrorBoundary";
import { byOrder, type Contribution, type Feature, type SlotProps } from "./feature";

/** Every feature. The shell provides them, so that a page can show what others add without importing them. */
export const FeaturesContext = createContext<Feature[]>([]);

/** What features have contributed to a place, in order. */
export function useContributions<Name extends keyof SlotProps>(name: Name): Contribution<SlotProps[Name]>[] {
  const features = use(FeaturesContext);
  return features.flatMap((feature): Contribution<SlotProps[Name]>[] => feature.slots?.[name] ?? []).sort(byOrder);
}

/** The tabs that features have added to a service's page, in order. */
export function useServiceTabs() {
  const features = use(FeaturesContext);
  return features.flatMap((feature) => feature.serviceTabs ?? []).sort(byOrder);
}

/** Shows what features have contributed to a place. One that breaks leaves the others standing. */
export function Slot<Name extends keyof SlotProps>({ name, props }: { name: Name; props: SlotProps[Name] }) {
  const may = useRights();
  return useContributions(name).map(
    ({ component: Component, right }, position) =>
      may(right, "service" in props ? props.service : undefined) && (
        // biome-ignore lint/suspicious/noArrayIndexKey: contributions are fixed when the console is built
        <ErrorBoundary key={position} fallback={null}>
          <Component {...props} />
        </ErrorBoundary>
      ),
  );
}
