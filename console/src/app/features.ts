import { byOrder, type Feature } from "~/ui/feature";

const modules = import.meta.glob<Feature>("../features/*/feature.{ts,tsx}", { eager: true, import: "default" });

export const features = Object.values(modules);
export const routes = features.flatMap((feature) => feature.routes ?? []);
export const navigation = features.flatMap((feature) => feature.navigation ?? []).sort(byOrder);
