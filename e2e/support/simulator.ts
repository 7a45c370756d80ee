import { type Program, startProgram } from "./program";

/** A simulated Argo CD. e2e/simulator/main.go lists its commands and tokens. */
export class Simulator {
  private constructor(private readonly program: Program) {}

  static async start(...flags: string[]) {
    return new Simulator(await startProgram("simulator", flags));
  }

  get url() {
    return this.program.url;
  }

  async do<Result = unknown>(command: string, body: object = {}): Promise<Result> {
    const response = await fetch(`${this.url}/sim/${command}`, { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`The simulator refused ${command}: ${await response.text()}`);
    return (await response.json()).result;
  }

  stop() {
    return this.program.stop();
  }
}
