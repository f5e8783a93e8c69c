// Fits the server's report to a webview that runs no script.

import { resolve } from "node:path";

/** The one command that the page may run. It takes a file's path and a line, counted from 1. */
export const OPEN_SOURCE = "sinew.openSource";

/** The answer to `sinew/graph`: a whole page, and the folder that its links start from. */
export interface Graph {
  html: string;
  folder: string;
}

/** The server escapes `<` and `"` in text, so only its own links can match. */
const SOURCE_LINK = /(<a [^>]*?)href="([^"#]+)#L(\d+)"/g;

/** Follows the editor's theme and not the system's, and fits the table into half a window. */
const STYLE = `<style>
:root:has(.vscode-dark, .vscode-high-contrast) { color-scheme: dark }
:root:has(.vscode-light, .vscode-high-contrast-light) { color-scheme: light }
body { --page: var(--vscode-editor-background) }
@media (max-width: 948px) {
  body { zoom: 0.85 }
  .rehearsal { min-width: 680px }
  th.marks { width: 112px }
}
</style>`;

export function rehearsalPage({ html, folder }: Graph): string {
  return html
    .replace(SOURCE_LINK, (_link, start: string, path: string, line: string) => {
      const file = resolve(folder, decodeURIComponent(path));
      return `${start}href="${commandUri(file, Number(line))}"`;
    })
    .replace("</head>", `${STYLE}</head>`);
}

export function messagePage(text: string): string {
  const escaped = text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
  return `<!DOCTYPE html><html lang="en"><head>${policy}</head><body><p>${escaped}</p></body></html>`;
}

function commandUri(file: string, line: number): string {
  // The editor decodes the query twice, so a `%` in a name must not survive the first time.
  const json = JSON.stringify([file, line]).replaceAll("%", "\\u0025");
  return `command:${OPEN_SOURCE}?${encodeURIComponent(json)}`;
}
