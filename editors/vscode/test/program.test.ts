import assert from "node:assert/strict";
import { test } from "node:test";
import { whyUnusable } from "../src/program.ts";

test("a missing program is named as such", async () => {
  assert.match((await whyUnusable("./no-such-sinew")) ?? "", /was not found/);
});

test("a program that refuses `lsp` is too old", async () => {
  assert.match((await whyUnusable(process.execPath)) ?? "", /has no 'lsp' command/);
});

test("a folder is no program", async () => {
  assert.match((await whyUnusable(import.meta.dirname)) ?? "", /does not run \(EACCES\)/);
});
