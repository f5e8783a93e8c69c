// Tries the program before the language client does, whose own messages name no remedy.

import { execFile } from "node:child_process";

const TIMEOUT_MS = 10_000;

/**
 * Why the program cannot be the server, or nothing if it can.
 * The words leave its path out, since a notification would show a link in it as a link.
 */
export function whyUnusable(program: string, cwd?: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(program, ["lsp", "--help"], { cwd, timeout: TIMEOUT_MS }, (error) => {
      if (error === null) {
        resolve(undefined);
      } else if (error.code === "ENOENT") {
        resolve("The sinew program was not found. Install it, or set sinew.path to where it is.");
      } else if (typeof error.code === "number") {
        resolve("The program in sinew.path has no 'lsp' command. Install a newer sinew.");
      } else {
        resolve(
          `The program in sinew.path does not run (${error.code ?? error.signal ?? "no answer"}).`,
        );
      }
    });
  });
}
