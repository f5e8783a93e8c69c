// The TextMate grammar of Bicep and its parameter files. The build writes it out as JSON.

import { declarations } from "./declarations.ts";
import { expressions } from "./expressions.ts";
import { literals } from "./literals.ts";
import { include } from "./rule.ts";
import { trivia } from "./trivia.ts";
import { types } from "./types.ts";

export const grammar = {
  name: "Bicep",
  scopeName: "source.bicep",
  // A value may go on below its declaration's line, as a conditional does.
  patterns: include("decorator", "declaration", "expression"),
  repository: { ...trivia, ...literals, ...expressions, ...types, ...declarations },
};
