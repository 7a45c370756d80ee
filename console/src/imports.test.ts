import ts from "typescript";
import { expect, test } from "vitest";

/** What each top folder of src/ may import beside its own files, and why. A feature's own files are its folder's. */
const allowed: Record<string, Record<string, string>> = {
  lib: {},
  api: {},
  ui: {
    lib: "Components format values, and keep their state in the URL.",
    api: "Shared components show the API's types, ask for rights, and run shared queries.",
  },
  features: {
    lib: "Any page may use a general function or hook.",
    api: "A query that two features need lives there, so that they share one cache entry.",
    ui: "A component that two features need lives there, as do the slots that they fill for each other.",
  },
  app: {
    lib: "The router reads and writes query strings, and the shell reports failures.",
    api: "The shell owns the session and the event stream, and the palette searches services.",
    ui: "The shell is built from the same components as the pages, and hands the features to the slots.",
  },
  "main.tsx": {
    lib: "Mantine needs the style nonce.",
    api: "It provides the query cache, and asks for the session before anything is rendered.",
    app: "It mounts the router, with the theme.",
  },
};

/** The files that may find others by a pattern, which no import shows. */
const mayGlob: Record<string, string> = {
  "app/features.ts": "It finds each feature.ts, so that adding a feature changes no other file.",
};

/** The text of each file, by its path below src/. */
type Sources = Map<string, string>;

/** The files that each file imports, types and lazy imports included. Packages are left out. */
function importGraph(sources: Sources): Map<string, string[]> {
  const graph = new Map<string, string[]>();
  for (const [file, text] of sources) {
    const specifiers = ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName);
    const local = specifiers.filter((specifier) => /^[.~]/.test(specifier));
    graph.set(
      file,
      local.map((specifier) => resolve(specifier, file, sources)),
    );
  }
  return graph;
}

function resolve(specifier: string, from: string, sources: Sources): string {
  const path = new URL(specifier.replace(/^~/, ""), `file:///${from}`).pathname.slice(1);
  const candidates = [".ts", ".tsx", "/index.ts", "/index.tsx"].map((ending) => path + ending);
  return candidates.find((candidate) => sources.has(candidate)) ?? path;
}

const layerOf = (file: string) => file.split("/")[0] ?? "";
const folderOf = (file: string) => (layerOf(file) === "features" ? file.split("/", 2).join("/") : layerOf(file));

function forbiddenImports(sources: Sources): string[] {
  const isAllowed = (from: string, to: string) =>
    folderOf(from) === folderOf(to) || allowed[layerOf(from)]?.[layerOf(to)] !== undefined;
  return [...importGraph(sources)].flatMap(([from, imports]) =>
    imports.filter((to) => !isAllowed(from, to)).map((to) => `${from} imports ${to}`),
  );
}

function loops(graph: Map<string, string[]>): string[] {
  const found: string[] = [];
  const done = new Set<string>();
  function visit(node: string, path: string[]) {
    if (path.includes(node)) {
      found.push([...path.slice(path.indexOf(node)), node].join(" → "));
    } else if (!done.has(node)) {
      for (const next of graph.get(node) ?? []) visit(next, [...path, node]);
      done.add(node);
    }
  }
  for (const node of graph.keys()) visit(node, []);
  return found;
}

const texts = import.meta.glob<string>(["./**/*.{ts,tsx}", "!**/*.d.ts"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const sources: Sources = new Map(Object.entries(texts).map(([path, text]) => [path.replace("./", ""), text]));

test("each folder imports only what it is allowed to", () => {
  expect(new Set([...sources.keys()].map(layerOf))).toEqual(new Set(Object.keys(allowed)));
  expect(forbiddenImports(sources)).toEqual([]);

  const globbing = [...sources.keys()].filter((file) => sources.get(file)?.includes("import.meta.glob"));
  expect(globbing).toEqual(Object.keys(mayGlob));
});

test("neither the files nor the rules make a loop", () => {
  expect(loops(importGraph(sources))).toEqual([]);

  const rules = new Map(Object.entries(allowed).map(([layer, imports]) => [layer, Object.keys(imports)]));
  expect(loops(rules)).toEqual([]);
});

test("a forbidden import and a loop are found, however they are written", () => {
  const faulty: Sources = new Map([
    ["features/runs/List.tsx", `const load = () => import("../logs/buffer"); import "./Row";`],
    ["features/runs/Row.tsx", `import type { Props } from "~/features/runs/List";`],
    ["features/logs/buffer.ts", `import "react"; import "~/lib/time";`],
    ["lib/time.ts", `export { api } from "~/api/client";`],
  ]);
  expect(forbiddenImports(faulty)).toEqual([
    "features/runs/List.tsx imports features/logs/buffer.ts",
    "lib/time.ts imports api/client",
  ]);
  expect(loops(importGraph(faulty))).toEqual([
    "features/runs/List.tsx → features/runs/Row.tsx → features/runs/List.tsx",
  ]);
});
