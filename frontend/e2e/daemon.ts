import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import type { Methods } from "../src/protocol.gen";

const built = (name: string) => resolve(import.meta.dirname, "../../build/bin", name);
export const program = built("switchboard-headless");
export const scriptedAgent = built("scripted-agent");

/** The real daemon in a scratch home, with a PATH on which no real agent can be found. */
export class Daemon {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "switchboard-")));
  readonly workspace = join(this.home, "shop");
  readonly bin = join(this.home, ".bin");
  readonly #state = join(this.home, ".switchboard");
  readonly #env = { HOME: this.home, SWITCHBOARD_HOME: this.#state, PATH: this.bin };
  #process?: ChildProcess;
  log = "";

  constructor(readonly name = "laptop") {
    for (const folder of [this.workspace, this.bin, this.#state]) mkdirSync(folder, { mode: 0o700 });
    symlinkSync("/bin/sh", join(this.bin, "sh"));
    this.link("git");
    this.configure({});
  }

  /** Puts one of the machine's programs on the daemon's PATH. */
  link(name: string) {
    symlinkSync(execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(), join(this.bin, name));
  }

  /** Writes config.yaml, with these keys beside the scripted agents. */
  configure(more: object) {
    const command = [scriptedAgent];
    const agents = { scripted: { command }, stranger: { command, env: { SCRIPTED_LOGGED_OUT: "1" } } };
    const config = {
      agents,
      default_agent: "scripted",
      default_mode: "ask",
      auto_titles: false,
      max_agents: 1000,
      loop_limit: 0,
      ...more,
    };
    writeFileSync(join(this.#state, "config.yaml"), JSON.stringify(config));
  }

  /** Writes a file under the user's home. */
  put(path: string, text: string) {
    mkdirSync(dirname(join(this.home, path)), { recursive: true });
    writeFileSync(join(this.home, path), text);
  }

  async start(file = program) {
    const child = spawn(file, ["serve", "--name", this.name], {
      env: this.#env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#process = child;
    child.stderr.on("data", (text) => {
      this.log += text;
    });
    const address = join(this.#state, "hub.json");
    // A daemon that starts removes the file that a killed one left, so a read can fail at any moment.
    const isItsOwn = () => expect(JSON.parse(readFileSync(address, "utf8")).pid).toBe(child.pid);
    await expect(isItsOwn).toPass({ intervals: [20], timeout: 20_000 });
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    if (this.#process?.kill(signal)) await once(this.#process, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.home, { recursive: true, force: true });
  }

  /** Calls a method as another client would. */
  async call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
    const { stdout } = await promisify(execFile)(program, ["call", method, JSON.stringify(params)], {
      env: this.#env,
      maxBuffer: 1 << 26,
    });
    return JSON.parse(stdout);
  }

  /** Makes a session of the scripted agent, and gives it a script if there is one. */
  async session(name: string, script?: string, options: Partial<Methods["session/create"]["params"]> = {}) {
    const { session } = await this.call("session/create", {
      agent: "scripted",
      workspace: this.workspace,
      name,
      ...options,
    });
    if (script) await this.call("turn/start", { sessionId: session.id, text: script });
    return session.id;
  }

  /** Starts a session with a prompt in one step, which is quicker where a test needs many. */
  async run(script: string) {
    await promisify(execFile)(program, ["run", "--detach", script], { env: this.#env, cwd: this.workspace });
  }

  /** Runs prompts one after another, and waits until they have all ended. */
  async converse(sessionId: string, ...scripts: string[]) {
    for (const text of scripts) await this.call("turn/start", { sessionId, text, behavior: "followUp" });
    await expect.poll(async () => (await this.call("turn/list", { sessionId, active: true })).turns).toEqual([]);
  }

  /** An invite link to this hub, which starts listening on loopback if it does not yet. */
  async invite(params: Methods["invite/create"]["params"]) {
    if (!(await this.call("hub/status", {})).network.url) await this.call("hub/listen", { listen: "127.0.0.1:0" });
    return (await this.call("invite/create", params)).link;
  }

  async join(hub: Daemon) {
    await this.call("link/join", { link: await hub.invite({ role: "machine" }) });
  }

  /** Copies the state of a stopped daemon, and returns what puts the copy back. */
  backUp() {
    const copy = join(this.home, ".backup");
    cpSync(this.#state, copy, { recursive: true });
    return () => {
      rmSync(this.#state, { recursive: true });
      renameSync(copy, this.#state);
    };
  }

  /** Where its owner reaches it. */
  endpoint(): { url: string; token: string } {
    if (this.#process?.exitCode !== null || this.#process.killed) throw new Error("the daemon is not running");
    return JSON.parse(readFileSync(join(this.#state, "hub.json"), "utf8"));
  }

  has = (file: string) => existsSync(join(this.workspace, file));
}
