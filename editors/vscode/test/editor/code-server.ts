// Runs code-server on loopback with the packaged extension, and all its files in one folder.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const PACKAGE = join(import.meta.dirname, "../../sinew.vsix");
const START_TIMEOUT_MS = 60_000;

export type Settings = Record<string, unknown>;

/** Keeps the editor off the network, and its own panels out of the way. */
const QUIET: Settings = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.settings.enableNaturalLanguageSearch": false,
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};

export class CodeServer {
  readonly #home: string;
  #stop: (() => Promise<unknown>) | undefined;

  constructor(home: string) {
    this.#home = home;
  }

  /** Gives the address that it listens on. */
  async start(program: string, settings: Settings): Promise<string> {
    await this.#writeSettings("User", { ...QUIET, ...settings });
    await this.#writeSettings("Machine", { "sinew.path": program });
    await this.install(PACKAGE);
    const flags = [
      ...this.#folders(),
      ...["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"],
      ...["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"],
    ];
    // In a group of its own, so that one signal also ends the extension host and the server.
    const child = spawn("code-server", flags, {
      env: this.#environment(),
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    await once(child, "spawn");
    const exit = once(child, "exit");
    const kill = (): void => {
      if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    };
    process.once("exit", kill);
    this.#stop = () => {
      process.off("exit", kill);
      kill();
      return exit;
    };
    const signal = AbortSignal.timeout(START_TIMEOUT_MS);
    for await (const line of createInterface({ input: child.stdout, signal })) {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address === undefined) continue;
      setImmediate(() => child.stdout.resume());
      return address;
    }
    throw new Error("code-server did not start");
  }

  async stop(): Promise<void> {
    await this.#stop?.();
  }

  async install(vsix: string): Promise<void> {
    const flags = [...this.#folders(), "--install-extension", vsix];
    await promisify(execFile)("code-server", flags, { env: this.#environment() });
  }

  async #writeSettings(layer: string, settings: Settings): Promise<void> {
    const folder = join(this.#home, "data", layer);
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, "settings.json"), JSON.stringify(settings));
  }

  #folders(): string[] {
    const [data, extensions] = [join(this.#home, "data"), join(this.#home, "extensions")];
    return ["--user-data-dir", data, "--extensions-dir", extensions];
  }

  /** Inherits nothing else: `PORT`, or the variables of an editor's terminal, would redirect it. */
  #environment(): NodeJS.ProcessEnv {
    return {
      PATH: process.env.PATH,
      HOME: this.#home,
      EXTENSIONS_GALLERY: "{}",
      SINEW_CACHE_DIR: join(this.#home, "cache"),
    };
  }
}
