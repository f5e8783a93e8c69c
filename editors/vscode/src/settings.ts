// What the user's settings and other extensions ask of the server.

import { extensions, workspace } from "vscode";

const OFFICIAL_EXTENSION = "ms-azuretools.vscode-bicep";

/** The `initializationOptions` of `sinew lsp`. */
interface Options {
  onlyFindings: boolean;
  restoreModules: boolean;
  schemasUrl?: string;
}

export interface Settings {
  program: string;
  options: Options;
}

export function readSettings(): Settings {
  const section = workspace.getConfiguration("sinew");
  const features = section.get<string>("features", "auto");
  const schemasUrl = section.get<string>("schemasUrl", "");
  // A disabled extension is not found.
  const hasOfficial = extensions.getExtension(OFFICIAL_EXTENSION) !== undefined;
  return {
    program: section.get<string>("path", "") || "sinew",
    options: {
      onlyFindings: features === "findings" || (features === "auto" && hasOfficial),
      restoreModules: section.get<boolean>("restoreModules", true),
      ...(schemasUrl ? { schemasUrl } : {}),
    },
  };
}
