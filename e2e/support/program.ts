import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

export interface Program {
  /** The first loopback URL that it printed. */
  url: string;
  output(): string;
  stop(): Promise<void>;
}

/** Starts a program from bin/, and waits until it prints where it listens. */
export function startProgram(name: string, args: string[], env: Record<string, string> = {}): Promise<Program> {
  // Nothing of the developer's own Argo CD, Argosy or proxy settings reaches a test.
  const child = spawn(join(import.meta.dirname, "../../bin", name), args, { env: { PATH: process.env.PATH, ...env } });
  let output = "";
  const stop = async () => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill("SIGKILL");
    await once(child, "exit");
  };
  return new Promise((resolve, reject) => {
    const read = (chunk: Buffer) => {
      output += chunk;
      const url = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output)?.[0];
      if (url) resolve({ url, output: () => output, stop });
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.on("error", (error) =>
      reject(new Error(`${error.message}. Run "make test-browser", which builds bin/${name}.`)),
    );
    child.on("close", () => reject(new Error(`${name} ended before it was ready:\n${output}`)));
  });
}
