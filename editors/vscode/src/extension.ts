// The entry point: ties the commands and the editor's events to the server and the panel.

import { type ExtensionContext, type Uri, commands, extensions, window, workspace } from "vscode";
import { OPEN_SOURCE } from "./page.ts";
import { RehearsalPanel } from "./panel.ts";
import { Server } from "./server.ts";

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Sinew", { log: true });
  const server = new Server(log);
  const panel = new RehearsalPanel(server, log);
  running = server;
  context.subscriptions.push(
    log,
    panel,
    commands.registerCommand("sinew.restart", () => server.restart()),
    commands.registerCommand("sinew.showRehearsal", (file?: Uri) => panel.show(file)),
    commands.registerCommand(OPEN_SOURCE, (path: string, line: number) =>
      panel.openSource(path, line),
    ),
    workspace.onDidChangeConfiguration(() => server.followSettings()),
    extensions.onDidChange(() => server.followSettings()),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
