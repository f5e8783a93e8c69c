// Runs the grammar in the engine that VS Code uses.

import { readFile } from "node:fs/promises";
import oniguruma from "vscode-oniguruma";
import textmate, { type IGrammar } from "vscode-textmate";
import { grammar } from "../grammar/index.ts";

export interface Token {
  text: string;
  /** The innermost scope, without the language's suffix. */
  scope: string;
}

async function load(): Promise<IGrammar> {
  const wasm = new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"));
  await oniguruma.loadWASM(await readFile(wasm));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: () => Promise.resolve(null),
  });
  return registry.addGrammar(textmate.parseRawGrammar(JSON.stringify(grammar), "bicep.json"));
}

const engine = await load();

/** The tokens that are not blank, and whether the text leaves a rule open. */
export function tokenize(source: string): { tokens: Token[]; isOpen: boolean } {
  const tokens: Token[] = [];
  let stack = textmate.INITIAL;
  for (const line of source.split(/\r?\n/)) {
    const result = engine.tokenizeLine(line, stack);
    for (const { startIndex, endIndex, scopes } of result.tokens) {
      const text = line.slice(startIndex, endIndex).trim();
      if (text) tokens.push({ text, scope: (scopes.at(-1) ?? "").replace(/\.bicep$/, "") });
    }
    stack = result.ruleStack;
  }
  return { tokens, isOpen: stack.depth > 1 };
}
