import type { Contribution, Feature, SlotProps } from "./feature";

const modules = import.meta.glob<Feature>("../features/*/feature.{ts,tsx}", { eager: true, import: "default" });
const features = Object.values(modules);
const byOrder = (a: { order: number }, b: { order: number }) => a.order - b.order;

export const routes = features.flatMap((feature) => feature.routes ?? []);
export const navigation = features.flatMap((feature) => feature.navigation ?? []).sort(byOrder);
export const serviceTabs = features.flatMap((feature) => feature.serviceTabs ?? []).sort(byOrder);

export function contributions<Name extends keyof SlotProps>(name: Name): Contribution<SlotProps[Name]>[] {
  return features.flatMap((feature): Contribution<SlotProps[Name]>[] => feature.slots?.[name] ?? []).sort(byOrder);
}
