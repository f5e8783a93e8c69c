// Strings, numbers and constants, which are both values and types.

import { type Repository, type Rule, groups, include, re, scope, token } from "./rule.ts";

/** A nested pattern cannot refer to its parent's match, so each count of `$` has its own rule. */
const DOLLAR_COUNTS = [1, 2, 3, 4];

function hole(dollars: number, end: string): Rule {
  return {
    begin: re`(\$` + re`{${dollars}}\{)`,
    end,
    name: scope("meta.template.expression"),
    // Editors treat `meta.embedded` as code, though it lies in a string.
    contentName: scope("meta.embedded.line"),
    beginCaptures: groups("punctuation.definition.template-expression.begin"),
    endCaptures: groups("punctuation.definition.template-expression.end"),
    patterns: include("expression"),
  };
}

function multiLine(prefix: string, patterns: Rule[]): Rule {
  // Of a longer run of quotes, the last three close the string.
  return { begin: `${prefix}'''`, end: "'{3,}", name: scope("string.quoted.triple"), patterns };
}

const singleLine: Rule = {
  begin: "'",
  // A string that lacks its closing quote spoils only its own line.
  end: "'|$",
  name: scope("string.quoted.single"),
  patterns: [
    token(re`\\(?:[\\'$nrt]|u\{\h+\})`, "constant.character.escape"),
    token(re`\\.`, "invalid.illegal.escape"),
    hole(1, re`(\})|$`),
  ],
};

export const literals: Repository = {
  literal: {
    patterns: [
      ...DOLLAR_COUNTS.map((count) => multiLine(re`\$`.repeat(count), [hole(count, re`(\})`)])),
      multiLine(re`\$*`, []),
      singleLine,
      token(re`\b[0-9]+\b`, "constant.numeric"),
      token(re`\b(?:true|false|null)\b`, "constant.language"),
    ],
  },
};
