// Types, as declarations and the parameters of functions have them.

import { NAME, type Repository, between, groups, include, re, token } from "./rule.ts";

const BUILT_IN = "string|int|bool|object|array|any|resource|resourceInput|resourceOutput";

export const types: Repository = {
  type: {
    patterns: [
      ...include("trivia", "literal"),
      between("{", "}", include("decorator", "key", "type")),
      between("[", "]", include("decorator", "type")),
      between("(", ")", include("type")),
      // A union whose line ends in a bar goes on below.
      { begin: re`(\|)(?=\s*$)`, end: re`(?=\S)`, beginCaptures: groups("keyword.operator.type") },
      token(re`(?<!\.)(?:${BUILT_IN})\b`, "support.type.primitive"),
      token(NAME, "entity.name.type"),
      token("[|?!*-]", "keyword.operator.type"),
    ],
  },
};
