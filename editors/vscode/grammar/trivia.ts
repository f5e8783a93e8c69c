// Comments and directives, which may stand between any two tokens.

import { type Repository, groups, re, scope, token } from "./rule.ts";

const DIRECTIVE = "#(?:disable-next-line|disable-diagnostics|restore-diagnostics)";

export const trivia: Repository = {
  trivia: {
    patterns: [
      token("//.*", "comment.line.double-slash"),
      { begin: re`/\*`, end: re`\*/`, name: scope("comment.block") },
      {
        match: re`^[ \t]*(${DIRECTIVE})(?![\w-])([\w \t-]*)`,
        captures: groups("keyword.control.directive", "constant.other.diagnostic"),
      },
    ],
  },
};
