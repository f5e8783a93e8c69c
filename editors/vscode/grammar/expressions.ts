// Values. Bicep reserves almost no word, so each keyword is known by what stands around it.

import { NAME, type Repository, type Rule, between, groups, include, re, token } from "./rule.ts";

const ACCESS = re`(\.\??|::)`;

const loopHeader: Rule = {
  begin: re`\b(for)(?=\s+${NAME}|\s*\()`,
  end: re`\b(in)\b|(?=[:\]])|$`,
  beginCaptures: groups("keyword.control.loop"),
  endCaptures: groups("keyword.control.loop"),
  patterns: [...include("trivia"), token(NAME, "variable.parameter")],
};

export const expressions: Repository = {
  expression: {
    patterns: [
      ...include("trivia", "literal"),
      between("{", "}", include("decorator", "resource", "key", "expression")),
      between("[", "]", include("expression")),
      between("(", ")", include("expression")),
      loopHeader,
      token(re`\bif(?=\s*\()`, "keyword.control.conditional"),
      token(re`\.\.\.`, "keyword.operator.spread"),
      {
        match: re`${ACCESS}(${NAME})(?=\s*\()`,
        captures: groups("punctuation.accessor", "entity.name.function"),
      },
      {
        match: re`${ACCESS}(${NAME})`,
        captures: groups("punctuation.accessor", "variable.other.property"),
      },
      token(re`${NAME}(?=\s*\()`, "entity.name.function"),
      token(NAME, "variable.other.readwrite"),
      token(re`=>|[=!][=~]|[<>]=|&&|\|\||\?\?|[-+*/%!<>?:=^]`, "keyword.operator"),
    ],
  },
  // Only a member's first word is a key: `b` in `a ? b : c` is not.
  key: {
    match: re`(?:^|(?<=[{,]|\*/))\s*(${NAME}|\*)\s*(:)(?!:)`,
    captures: groups("variable.other.property.key", "punctuation.separator.key-value"),
  },
  decorator: {
    patterns: [
      {
        begin: re`(@${NAME}(?:\.${NAME})*)\s*\(`,
        end: re`\)`,
        beginCaptures: groups("entity.name.function.decorator"),
        patterns: include("expression"),
      },
      token(re`@[\w.]*`, "entity.name.function.decorator"),
    ],
  },
};
