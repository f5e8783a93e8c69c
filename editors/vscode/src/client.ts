// The language client, and which files get which of its features.

import type { LogOutputChannel } from "vscode";
import {
  type DocumentSelector,
  LanguageClient,
  RevealOutputChannelOn,
  type StaticFeature,
} from "vscode-languageclient/node";
import type { Settings } from "./settings.ts";

const BICEP_FILES: DocumentSelector = ["bicep", "bicep-params"].flatMap((language) => [
  { language, scheme: "file" },
  { language, scheme: "untitled" },
]);

/** Files that may hold ARM templates. Their languages belong to other extensions. */
const TEMPLATE_FILES: DocumentSelector = [
  ...["json", "jsonc", "arm-template"].map((language) => ({ language, scheme: "file" })),
  { pattern: "**/*.tf", scheme: "file" },
];

export function createClient(
  settings: Settings,
  cwd: string | undefined,
  log: LogOutputChannel,
): LanguageClient {
  const client = new LanguageClient(
    "sinew",
    "Sinew",
    { command: settings.program, args: ["lsp"], options: { cwd } },
    {
      documentSelector: BICEP_FILES,
      initializationOptions: settings.options,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    },
  );
  client.registerFeature(findingsInTemplates(client));
  return client;
}

/**
 * The client applies each of the server's capabilities to its whole selector, which would make
 * sinew a formatter of JSON. So that selector holds only Bicep, and this adds the other files
 * to just the features that findings and repairs need.
 */
function findingsInTemplates(client: LanguageClient): StaticFeature {
  return {
    initialize(capabilities): void {
      const features = [
        client.getFeature("textDocument/didOpen"),
        client.getFeature("textDocument/didChange"),
        client.getFeature("textDocument/didSave"),
        client.getFeature("textDocument/didClose"),
        client.getFeature("textDocument/codeAction"),
      ];
      for (const feature of features) feature.initialize(capabilities, TEMPLATE_FILES);
    },
    fillClientCapabilities: () => undefined,
    getState: () => ({ kind: "static" }),
    clear: () => undefined,
  };
}
