import { expect, test } from "vitest";
import type { LogLine } from "./buffer";
import { LogCursor } from "./resume";

const address = "http://argosy.test/logs?follow=true&pod=web&tail=1000";

const line = (seconds: string, text: string, container = "app"): LogLine => ({
  time: `2026-03-05T14:07:${seconds}Z`,
  pod: "web",
  container,
  text,
});

const texts = (lines: LogLine[]) => lines.map(({ text }) => text);

/** A cursor that has read the lines, and then lost its connection. */
function resumedAfter(...lines: LogLine[]) {
  const cursor = new LogCursor();
  cursor.advance(lines);
  cursor.resume(address);
  return cursor;
}

test("before any line, it asks for the same again", () => {
  expect(new LogCursor().resume(address)).toBe(address);
});

test("it asks for everything from 30 seconds before the newest line", () => {
  const cursor = resumedAfter(line("45", "newest"), line("40", "lagging", "proxy"));
  const query = Object.fromEntries(new URL(cursor.resume(address)).searchParams);
  expect(query).toEqual({ follow: "true", pod: "web", since: "2026-03-05T14:07:15.000Z" });
});

test("lines of the same instant are told apart by counting", () => {
  const same = line("01", "same");
  expect(resumedAfter(same, same).advance([same, same, same])).toEqual([same]);
});

test("times compare to the nanosecond, however many decimals they have", () => {
  const read = [line("01", "a"), line("01.5", "b")];
  expect(texts(resumedAfter(...read).advance([...read, line("01.500000001", "c")]))).toEqual(["c"]);
});

test("each container has its own position", () => {
  const cursor = resumedAfter(line("09", "app"), line("01", "proxy", "proxy"));
  const again = [
    line("01", "proxy", "proxy"),
    line("02", "late", "proxy"),
    line("03", "new", "init"),
    line("09", "app"),
  ];
  expect(texts(cursor.advance(again))).toEqual(["late", "new"]);
});

test("a line out of order is kept once the repeats are over, and a notice always", () => {
  const notice = { ...line("01", "notice"), notice: true };
  const lines = [notice, line("05", "repeat"), line("07", "new"), line("06", "out of order")];
  expect(texts(resumedAfter(line("05", "repeat")).advance(lines))).toEqual(["notice", "new", "out of order"]);
});
