// Starts and stops `sinew lsp`, one change at a time.

import { isDeepStrictEqual } from "node:util";
import { type LogOutputChannel, type Uri, commands, window, workspace } from "vscode";
import { type LanguageClient, RequestType, State } from "vscode-languageclient/node";
import { createClient } from "./client.ts";
import type { Graph } from "./page.ts";
import { whyUnusable } from "./program.ts";
import { type Settings, readSettings } from "./settings.ts";

const GRAPH = new RequestType<{ textDocument: { uri: string } }, Graph | null, void>("sinew/graph");

export class Server {
  readonly #log: LogOutputChannel;
  #client: LanguageClient | undefined;
  #settings: Settings | undefined;
  #changes: Promise<void> = Promise.resolve();

  constructor(log: LogOutputChannel) {
    this.#log = log;
  }

  restart(): Promise<void> {
    const settings = readSettings();
    this.#settings = settings;
    void this.stop();
    return this.#inTurn(() => this.#start(settings));
  }

  /** Restarts the server if it would now start differently. */
  async followSettings(): Promise<void> {
    if (!isDeepStrictEqual(readSettings(), this.#settings)) await this.restart();
  }

  stop(): Promise<void> {
    return this.#inTurn(async () => {
      const client = this.#client;
      this.#client = undefined;
      await client?.dispose();
    });
  }

  /** The rehearsal of the deployments that a file is part of, if there are any. */
  async graph(file: Uri): Promise<Graph | null> {
    await this.#changes;
    const client = this.#client;
    if (!client?.isRunning()) throw new Error("the server is not running");
    const uri = client.code2ProtocolConverter.asUri(file);
    return client.sendRequest(GRAPH, { textDocument: { uri } });
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    this.#changes = this.#changes.then(change).catch((error: unknown) => {
      this.#log.error(String(error));
    });
    return this.#changes;
  }

  async #start(settings: Settings): Promise<void> {
    const folder = workspace.workspaceFolders?.[0]?.uri;
    const cwd = folder?.scheme === "file" ? folder.fsPath : undefined;
    const problem = await whyUnusable(settings.program, cwd);
    if (problem !== undefined) {
      this.#log.error(`${settings.program}: ${problem}`);
      void offerSettings(problem);
      return;
    }
    this.#client = createClient(settings, cwd, this.#log);
    // The server's own commands exist only while it runs.
    this.#client.onDidChangeState(({ newState }) =>
      commands.executeCommand("setContext", "sinew.running", newState === State.Running),
    );
    await this.#client.start();
  }
}

async function offerSettings(problem: string): Promise<void> {
  if (await window.showErrorMessage(problem, "Open Settings")) {
    await commands.executeCommand("workbench.action.openSettings", "sinew.path");
  }
}
