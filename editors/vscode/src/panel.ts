// The panel beside the editor that shows a file's rehearsal, and keeps it current.

import { basename } from "node:path";
import {
  Disposable,
  type LogOutputChannel,
  Range,
  Uri,
  ViewColumn,
  type WebviewPanel,
  languages,
  window,
  workspace,
} from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { OPEN_SOURCE, messagePage, rehearsalPage } from "./page.ts";
import type { Server } from "./server.ts";

/** How long typing must pause before the page is asked for again. */
const PAUSE_MS = 300;

export class RehearsalPanel implements Disposable {
  readonly #server: Server;
  readonly #log: LogOutputChannel;
  #shown: { panel: WebviewPanel; file: Uri } | undefined;
  #sourceColumn = ViewColumn.One;
  #pause: NodeJS.Timeout | undefined;
  #requests = 0;

  constructor(server: Server, log: LogOutputChannel) {
    this.#server = server;
    this.#log = log;
  }

  /** The title's button names its file, and the command palette does not. */
  async show(named?: Uri): Promise<void> {
    const editor = window.activeTextEditor;
    const file = named ?? editor?.document.uri ?? this.#shown?.file;
    if (file === undefined) {
      void window.showInformationMessage("Open a Bicep file or a template to see its rehearsal.");
      return;
    }
    this.#sourceColumn = editor?.viewColumn ?? this.#sourceColumn;
    const panel = this.#shown?.panel ?? this.#createPanel();
    panel.title = `Rehearsal of ${basename(file.path)}`;
    if (this.#shown !== undefined) panel.reveal(undefined, true);
    this.#shown = { panel, file };
    await this.#refresh();
  }

  async openSource(path: string, line: number): Promise<void> {
    await window.showTextDocument(Uri.file(path), {
      viewColumn: this.#sourceColumn,
      selection: new Range(line - 1, 0, line - 1, 0),
    });
  }

  dispose(): void {
    this.#shown?.panel.dispose();
  }

  #createPanel(): WebviewPanel {
    const panel = window.createWebviewPanel(
      "sinew.rehearsal",
      "Rehearsal",
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { enableScripts: false, enableCommandUris: [OPEN_SOURCE], localResourceRoots: [] },
    );
    panel.webview.html = messagePage("Rehearsing…");
    const listeners = Disposable.from(
      languages.onDidChangeDiagnostics(() => {
        this.#refreshSoon();
      }),
      // An edit can change the graph and leave the diagnostics as they were.
      workspace.onDidChangeTextDocument(({ document }) => {
        if (["file", "untitled"].includes(document.uri.scheme)) this.#refreshSoon();
      }),
      panel.onDidChangeViewState(() => {
        this.#refreshSoon();
      }),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      clearTimeout(this.#pause);
      this.#shown = undefined;
    });
    return panel;
  }

  #refreshSoon(): void {
    clearTimeout(this.#pause);
    if (this.#shown?.panel.visible) this.#pause = setTimeout(() => void this.#refresh(), PAUSE_MS);
  }

  async #refresh(): Promise<void> {
    const shown = this.#shown;
    if (shown === undefined) return;
    const request = ++this.#requests;
    const page = await this.#page(shown.file);
    const isCurrent = request === this.#requests && shown === this.#shown;
    if (isCurrent && page !== undefined) shown.panel.webview.html = page;
  }

  /** Nothing if an edit overtook the request, since that edit brings another refresh. */
  async #page(file: Uri): Promise<string | undefined> {
    try {
      const graph = await this.#server.graph(file);
      return graph ? rehearsalPage(graph) : messagePage("There is no rehearsal of this file.");
    } catch (error) {
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) return;
      const reason = error instanceof Error ? error.message : String(error);
      this.#log.error(`sinew/graph: ${reason}`);
      return messagePage(`The rehearsal cannot be shown: ${reason}.`);
    }
  }
}
