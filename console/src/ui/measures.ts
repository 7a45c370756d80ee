import type { Schemas } from "~/api/types";
import { formatNumber } from "~/lib/format";

export type Usage = Omit<Schemas["ContainerUsage"], "name">;

/** CPU or memory: how to read it from a sample and how to write it, so that one gauge and one chart serve both. */
export interface Measure {
  title: string;
  format: (value: number) => string;
  /** The size of a round number on its axis. */
  unit: number;
  of: (usage: Usage) => { used?: number; request?: number; limit?: number };
  history: (series: Schemas["UsageSeries"]) => number[];
}

const mebibyte = 2 ** 20;

const rounded = (value: number) => formatNumber(Number(value.toFixed(value < 10 ? 1 : 0)));

export const cpu: Measure = {
  title: "CPU",
  format: (value) => `${rounded(value)}m`,
  unit: 1,
  of: (usage) => ({
    used: usage.cpuMillicores ?? undefined,
    request: usage.cpuRequestMillicores,
    limit: usage.cpuLimitMillicores,
  }),
  history: (series) => series.cpuMillicores,
};

export const memory: Measure = {
  title: "Memory",
  format: (value) => `${rounded(value / mebibyte)}Mi`,
  unit: mebibyte,
  of: (usage) => ({
    used: usage.memoryBytes ?? undefined,
    request: usage.memoryRequestBytes,
    limit: usage.memoryLimitBytes,
  }),
  history: (series) => series.memoryBytes,
};
