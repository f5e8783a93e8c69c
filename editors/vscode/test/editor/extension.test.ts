// The packaged extension and a real server in code-server. Each test goes on from the last.

import assert from "node:assert/strict";
import { readFile, writeFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { createVSIX } from "@vscode/vsce";
import { Workbench } from "./workbench.ts";

const FINDING = "the second deployment tries to delete subnet 'data'";
const LINT = "no-unused-params";
const GONE = { state: "hidden" } as const;

// Only rows in view exist in the page, and a table has one row for each problem.
const editor = await Workbench.start({ "problems.defaultViewMode": "table" });
const { page, rehearsal } = editor;
after(() => editor.stop());

async function openFixture(name: string): Promise<void> {
  const text = await readFile(join(import.meta.dirname, "fixtures", name), "utf8");
  await editor.write(`other/${name}`, text);
  await editor.open(`other/${name}`);
}

async function applyRepair(): Promise<void> {
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget .monaco-list-row.focused", { hasText: "Repair:" }).waitFor();
  await page.keyboard.press("Enter");
}

/** An empty extension that has the official one's name. */
async function installNamesake(): Promise<void> {
  const cwd = join(editor.scratch, "namesake");
  const manifest = {
    publisher: "ms-azuretools",
    name: "vscode-bicep",
    version: "0.0.0",
    engines: { vscode: "*" },
    files: ["package.json"],
  };
  await mkdir(cwd);
  await writeFile(join(cwd, "package.json"), JSON.stringify(manifest));
  const packagePath = join(cwd, "namesake.vsix");
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  await editor.server.install(packagePath);
}

test("the finding is among the problems", async () => {
  await editor.open("main.bicep");
  await editor.run("View: Focus Problems");
  assert.match(await editor.problem(FINDING).innerText(), /child-deleted.*Ln 10, Col 5.*sinew/s);
});

test("the schemas are offered, and have a command", async () => {
  await editor.notification("schemas").waitFor();
  await editor.run("Notifications: Clear All Notifications");
  assert.deepEqual((await editor.commands("Sinew:")).sort(), [
    "Sinew: Install Azure's Schemas",
    "Sinew: Restart the Server",
    "Sinew: Show the Rehearsal",
  ]);
});

test("the rehearsal shows the graph, and its links lead to the source", async () => {
  await editor.open("main.bicep");
  await editor.run("Sinew: Show the Rehearsal");
  await rehearsal.getByRole("heading", { name: FINDING }).waitFor();
  assert.notEqual(await rehearsal.locator("svg circle").count(), 0);
  await rehearsal.getByRole("link", { name: "show in the rehearsal" }).click();
  assert.notEqual(await rehearsal.locator("html").evaluate((root) => root.scrollTop), 0);
  await rehearsal.getByRole("link", { name: "orders-db", exact: true }).click();
  await editor.cursorAt(22, 1).waitFor();
});

test("the quick fix ends the finding, in the rehearsal too", async () => {
  await editor.goTo(10, 6);
  await applyRepair();
  await page.getByText("No problems have been detected").waitFor();
  await rehearsal.getByRole("heading", { name: FINDING }).waitFor(GONE);
  await rehearsal.getByRole("link", { name: "orders-db", exact: true }).waitFor();
  assert.equal(await rehearsal.getByText(FINDING).count(), 0);
  await editor.run("File: Revert File");
  await editor.run("View: Close Editors in Other Groups");
});

test("a JSON template gets a finding and its repair", async () => {
  await openFixture("template.json");
  await editor.problem("'printers'").click();
  await editor.run("View: Focus Active Editor Group");
  await applyRepair();
  await editor.problem("'printers'").waitFor(GONE);
});

test("sinew is no formatter of JSON", async () => {
  await editor.write("data.json", '{"a":1}');
  await editor.open("data.json");
  await editor.run("Format Document");
  await editor.line('"a": 1').waitFor();
  // This command exists only where there is a second formatter.
  assert.deepEqual(await editor.commands("Format Document"), ["Format Document"]);
});

test("a Terraform file gets a finding", async () => {
  await openFixture("main.tf");
  assert.match(await editor.problem("'benches'").innerText(), /child-deleted/);
});

test("a Bicep file gets the linter and the formatter", async () => {
  await editor.write("untidy.bicep", "param   unused int=1\n");
  await editor.open("untidy.bicep");
  await editor.problem(LINT).waitFor();
  await editor.run("Format Document");
  await editor.line("param unused int = 1").waitFor();
});

test("a parameter file and an unsaved file are checked too", async () => {
  await editor.write("untidy.bicepparam", "using 'untidy.bicep'\nparam place = 'westus'\n");
  await editor.open("untidy.bicepparam");
  await editor.problem("BCP259").waitFor();
  await editor.run("File: New Untitled Text File");
  await editor.run("Change Language Mode");
  await page.locator(".quick-input-widget .label-name").getByText("Bicep", { exact: true }).click();
  await page.keyboard.insertText("output o string = nowhere");
  await editor.problem("BCP057").waitFor();
  await editor.run("View: Revert and Close Editor");
  await editor.problem("BCP057").waitFor(GONE);
  await editor.write("untidy.bicepparam", "using 'untidy.bicep'\n");
  await editor.problem("BCP259").waitFor(GONE);
});

test("a missing program is reported, and a corrected setting takes effect", async () => {
  await editor.configure({ "sinew.path": "./no-such-sinew" });
  await editor.notification("The sinew program was not found").waitFor();
  await editor.problem(LINT).waitFor(GONE);
  await editor.configure({});
  await editor.problem(LINT).waitFor();
});

test("beside the official extension only the findings stay, unless all is asked for", async () => {
  await editor.open("main.bicep");
  await installNamesake();
  await editor.problem(LINT).waitFor(GONE);
  await editor.problem(FINDING).waitFor();
  assert.equal(await editor.problem(LINT).count(), 0);
  await editor.configure({ "sinew.features": "all" });
  await editor.problem(LINT).waitFor();
});
