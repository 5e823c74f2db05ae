import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

/** It lies in Playwright's output folder, which is emptied before each run. */
export const FOLDER = join(ROOT, "gateway-app/target/console-test/servers");

/** The first of the twelve ports that the tests use. */
export const PORT = Number(process.env.SHARDGATE_PORT ?? 18223);

export const JAVA = [
  process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin/java") : "java",
  "-XX:TieredStopAtLevel=1",
  "-XX:+UseSerialGC",
  "-Xmx1g",
];

/** A process on loopback, with its output in a log. */
export class Server {
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;
  #command;

  /**
   * @param {string} name
   * @param {number} port
   * @param {() => string[]} command
   */
  constructor(name, port, command) {
    this.address = `127.0.0.1:${port}`;
    this.url = `http://${this.address}`;
    this.log = join(FOLDER, `${name}.log`);
    this.#command = command;
  }

  /** @param {string[]} extra parameters for this run */
  launch(...extra) {
    const log = openSync(this.log, "a");
    const [program = "", ...parameters] = this.#command();
    this.#process = spawn(program, [...parameters, ...extra], { stdio: ["pipe", log, log] });
  }

  /** @param {string[]} extra parameters for this run */
  async start(...extra) {
    this.launch(...extra);
    await this.awaitAnswer("/actuator/health/readiness");
  }

  /** @param {string} path */
  async awaitAnswer(path) {
    const answers = async () => {
      expect(this.#process?.exitCode, `See ${this.log}`).toBeNull();
      return (await fetch(this.url + path).catch(() => undefined))?.ok;
    };
    await expect.poll(answers, { timeout: 240_000, intervals: [250], message: `See ${this.log}` }).toBe(true);
  }

  /** @param {string[]} lines for its standard input */
  write(...lines) {
    this.#process?.stdin?.write(`${lines.join("\n")}\n`);
  }

  /** @param {NodeJS.Signals} signal */
  async stop(signal) {
    if (this.#process?.kill(signal)) {
      await once(this.#process, "exit");
    }
  }

  /**
   * @param {string} script
   * @param {{ username: string, password: string }} user
   * @param {Record<string, string>} [settings]
   */
  async attempt(script, { username, password }, settings = {}) {
    const headers = { Authorization: `Basic ${btoa(`${username}:${password}`)}` };
    const url = `${this.url}/?${new URLSearchParams(settings)}`;
    const response = await fetch(url, { method: "POST", headers, body: script });
    return { status: response.status, output: (await response.text()).trim() };
  }

  /**
   * Runs a script that must succeed.
   *
   * @param {Parameters<Server["attempt"]>} request
   */
  async sql(...request) {
    const { status, output } = await this.attempt(...request);
    expect(status, output).toBe(200);
    return output;
  }
}
