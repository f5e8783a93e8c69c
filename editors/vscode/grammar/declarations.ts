// Declarations. Each starts its line, and ends with the line on which its last bracket closes.

import { NAME, type Repository, type Rule, between, groups, include, re, token } from "./rule.ts";

const LINE_START = re`(?:^|(?<=\*/))\s*`;
const KEYWORD = "keyword.control.declaration";

/** `keyword name …`, where `name` takes the given scope. */
function named(keywords: string, name: string, patterns: Rule[]): Rule {
  return {
    begin: re`${LINE_START}(${keywords})[ \t]+(${NAME})`,
    end: "$",
    beginCaptures: groups(KEYWORD, name),
    patterns,
  };
}

/** `keyword …`, in which the `inner` words are keywords too. */
function unnamed(keywords: string, inner: string, patterns: Rule[]): Rule {
  return {
    begin: re`${LINE_START}(${keywords})\b`,
    end: "$",
    beginCaptures: groups(KEYWORD),
    patterns: [word(inner), ...patterns],
  };
}

function word(words: string): Rule {
  return token(re`\b(?:${words})\b`, KEYWORD);
}

const value: Rule = {
  begin: "(=>?)",
  end: "$",
  beginCaptures: groups("keyword.operator"),
  patterns: include("expression"),
};

const typeAndValue: Rule[] = [value, ...include("type")];

const parameters = between("(", ")", [
  { match: re`(?:^|(?<=[(,]))\s*(${NAME})`, captures: groups("variable.parameter") },
  ...include("type"),
]);

const importedNames = between("{", "}", [word("as"), ...include("expression")]);

/** A line that starts with a bar goes on with the union above it. */
const restOfUnion: Rule = { begin: re`^\s*(?=\|(?!\|))`, end: "$", patterns: typeAndValue };

export const declarations: Repository = {
  // A resource is the one declaration that may stand in an object.
  resource: named("resource", "variable.other.declaration", [
    word("existing"),
    value,
    ...include("trivia", "literal"),
  ]),
  declaration: {
    patterns: [
      ...include("resource"),
      named(
        "param|var|output|metadata|module|test|assert",
        "variable.other.declaration",
        typeAndValue,
      ),
      named("type", "entity.name.type", [token("=", "keyword.operator"), ...include("type")]),
      named("func", "entity.name.function", [parameters, ...typeAndValue]),
      unnamed("import", "as|from", [importedNames, ...include("expression")]),
      unnamed("extension|extensionConfig", "as|with", include("expression")),
      unnamed("using", "none|with", include("expression")),
      { match: re`${LINE_START}(targetScope|extends)\b`, captures: groups(KEYWORD) },
      restOfUnion,
    ],
  },
};
