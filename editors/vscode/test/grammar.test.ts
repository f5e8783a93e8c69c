import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { test } from "node:test";
import { tokenize } from "./tokens.ts";

const KEYWORD = "keyword.control";
const KEY = "variable.other.property.key";
const VARIABLE = "variable.other.readwrite";

/** Asserts which tokens lie in each scope, in order, and that the source leaves nothing open. */
function assertScopes(source: string, expected: Record<string, string[]>): void {
  const { tokens, isOpen } = tokenize(source);
  for (const [prefix, texts] of Object.entries(expected)) {
    const found = tokens.filter(({ scope }) => `${scope}.`.startsWith(`${prefix}.`));
    assert.deepEqual(
      found.map(({ text }) => text),
      texts,
      prefix,
    );
  }
  assert.equal(isOpen, false, "a rule is left open");
}

test("comments hide code, and strings hide comments", () => {
  assertScopes("// var a = 1\n/* var b\n*/ var c = 'https://x' // end", {
    comment: ["// var a = 1", "/*", "var b", "*/", "// end"],
    [KEYWORD]: ["var"],
  });
});

test("a directive starts its line, at any depth", () => {
  const source = `#disable-diagnostics no-unused-vars BCP081 // why
var a = {
  #disable-next-line BCP036
  b: 1 #disable-next-line BCP037
}
#restore-diagnostics BCP081
#disable-next-lines BCP001`;
  assertScopes(source, {
    "keyword.control.directive": [
      "#disable-diagnostics",
      "#disable-next-line",
      "#restore-diagnostics",
    ],
    "constant.other.diagnostic": ["no-unused-vars BCP081", "BCP036", "BCP081"],
    comment: ["// why"],
  });
});

test("a decorator takes values, in a type too", () => {
  assertScopes("@sys.description('a')\ntype t = {\n  @maxLength(limit)\n  a: string\n}", {
    "entity.name.function.decorator": ["@sys.description", "@maxLength"],
    [VARIABLE]: ["limit"],
  });
});

test("escapes are told from faulty ones", () => {
  assertScopes("var a = '\\' \\n \\${b} \\u{1F600} \\q \\\\'", {
    "constant.character.escape": ["\\'", "\\n", "\\$", "\\u{1F600}", "\\\\"],
    invalid: ["\\q"],
    [VARIABLE]: [],
  });
});

test("a hole holds any expression", () => {
  assertScopes("var a = 'x${f({ k: 'y${b}' })}z'", {
    string: ["'", "x", "'", "y", "'", "z", "'"],
    [KEY]: ["k"],
    [VARIABLE]: ["b"],
  });
});

test("an unclosed string or hole spoils only its line", () => {
  assertScopes("var a = 'x\nvar b = 'y${c\nvar d = 1", { [KEYWORD]: ["var", "var", "var"] });
});

test("a multi-line string has no escapes or holes, and may end in a quote", () => {
  assertScopes("var a = '''\nvar ${b} \\n 'c''''\nvar d = ''", {
    "string.quoted.triple": ["'''", "var ${b} \\n 'c", "''''"],
    [KEYWORD]: ["var", "var"],
  });
});

test("a hole in a multi-line string takes as many dollars as the string", () => {
  assertScopes("var a = $'''\n${b}\n'''\nvar c = $$'''${d} $${e} $$${f}'''", {
    [VARIABLE]: ["b", "e", "f"],
  });
});

test("numbers and constants are whole words", () => {
  assertScopes("var a = [12, b3, true, null, trueish, c.false]", {
    "constant.numeric": ["12"],
    "constant.language": ["true", "null"],
  });
});

test("a keyword is a plain name anywhere else", () => {
  const source = `var type = {
  type: 'x'
  resource: resource
  metadata: { for: a.if, existing: existing, true: [
    param
    import
  ] }
}`;
  assertScopes(source, {
    [KEYWORD]: ["var"],
    [KEY]: ["type", "resource", "metadata", "for", "existing", "true"],
    [VARIABLE]: ["resource", "a", "existing", "param", "import"],
  });
});

test("the branch of a conditional is no key", () => {
  assertScopes("var a = {\n  k: b ? c : d\n  l: e\n    ? f::g\n    : [for h in i: h]\n}", {
    [KEY]: ["k", "l"],
    "keyword.operator": ["=", "?", ":", "?", ":", ":"],
  });
});

test("resources loop, nest and exist", () => {
  const source = `resource a 'T@1' = [for (b, i) in c: if (d) {
  resource e 'U' existing = { name: b }
}]
module f 'f.bicep' = if (g) {}`;
  assertScopes(source, {
    [KEYWORD]: ["resource", "for", "in", "if", "resource", "existing", "module", "if"],
    "variable.other.declaration": ["a", "e", "f"],
    "variable.parameter": ["b", "i"],
  });
});

test("a type ends where the value starts", () => {
  assertScopes(
    "param a string[]? = string(int)\noutput b lib.shape = c\nvar d resourceInput<'T@1'>.tags = {}",
    {
      "support.type": ["string", "resourceInput"],
      "entity.name.type": ["lib", "shape", "tags"],
      "entity.name.function": ["string"],
      [VARIABLE]: ["int", "c"],
    },
  );
});

test("types span lines", () => {
  const source = `type a = {
  type: 'x' | b
  *: [int, bool]
}
type c =
  | d
  | e
type f = g |
  h
var i = j
  || k`;
  assertScopes(source, {
    [KEY]: ["type", "*"],
    "support.type": ["int", "bool"],
    "entity.name.type": ["a", "b", "c", "d", "e", "f", "g", "h"],
    [VARIABLE]: ["j", "k"],
  });
});

test("a function has typed parameters", () => {
  assertScopes("func f(a string, b shape[]) int => length(a)", {
    "entity.name.function": ["f", "length"],
    "variable.parameter": ["a", "b"],
    "support.type": ["string", "int"],
    "entity.name.type": ["shape"],
  });
});

test("calls, properties and operators", () => {
  assertScopes("var a = [...b, c.listKeys().?d ?? e[^1], map(f, g => !g && g =~ h)]", {
    "entity.name.function": ["listKeys", "map"],
    "variable.other.property": ["d"],
    "keyword.operator": ["=", "...", "??", "^", "=>", "!", "&&", "=~"],
  });
});

test("imports and extensions have keywords of their own", () => {
  const source = `targetScope = 'subscription'
import {
  a as b
} from 'c.bicep'
import * as d from 'e.bicep'
extension f with { as: 1 } as g`;
  assertScopes(source, {
    [KEYWORD]: "targetScope import as from import as from extension with as".split(" "),
    [KEY]: ["as"],
  });
});

test("parameter files", () => {
  assertScopes("using none\nextends 'a.bicepparam'\nparam b = none", {
    [KEYWORD]: ["using", "none", "extends", "param"],
    [VARIABLE]: ["none"],
  });
});

test("the examples leave nothing open or faulty", async () => {
  const examples = new URL("../../../examples/", import.meta.url);
  const files = (await readdir(examples, { recursive: true })).filter((name) =>
    name.endsWith(".bicep"),
  );
  assert.notEqual(files.length, 0);
  for (const file of files) {
    assertScopes(await readFile(new URL(file, examples), "utf8"), { invalid: [] });
  }
});
