import { afterEach, expect, test, vi } from "vitest";
import { toLocalInput, toTimestamp } from "./time";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["UTC", "2026-03-05T14:07:00.000Z", "2026-03-05T14:07"],
  ["Asia/Kolkata", "2026-03-05T20:07:00.000Z", "2026-03-06T01:37"],
  ["America/New_York", "2026-01-05T14:07:00.000Z", "2026-01-05T09:07"],
  ["America/New_York", "2026-07-05T14:07:00.000Z", "2026-07-05T10:07"],
])("in %s, a time input shows %s as %s, and gives it back", (zone, utc, local) => {
  vi.stubEnv("TZ", zone);
  expect(toLocalInput(utc)).toBe(local);
  expect(toTimestamp(local)).toBe(utc);
});

test.each([null, undefined, "", "yesterday"])("a time input is empty for %j", (time) => {
  expect(toLocalInput(time)).toBe("");
});
