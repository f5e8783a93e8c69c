// Takes the manual's picture of the editor, if SINEW_SCREENSHOT names a file for it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Workbench } from "./workbench.ts";

const LOOK = {
  "breadcrumbs.enabled": false,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 12,
  "editor.lineHeight": 20,
  "editor.hover.above": false,
  "editor.matchBrackets": "never",
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.scrollbar.horizontal": "hidden",
  "editor.scrollbar.vertical": "hidden",
  "editor.stickyScroll.enabled": false,
  "window.commandCenter": false,
  "window.title": "${activeEditorShort} - ${rootName}",
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": "Dark Modern",
};

const path = process.env.SINEW_SCREENSHOT;

test("the picture has the finding and the graph", { skip: !path }, async (context) => {
  const editor = await Workbench.start(LOOK);
  context.after(() => editor.stop());
  const { page, rehearsal } = editor;
  await editor.open("main.bicep");
  await editor.notification("schemas").waitFor();
  await editor.run("Notifications: Clear All Notifications");
  await editor.run("View: Toggle Primary Side Bar Visibility");
  await editor.run("Sinew: Show the Rehearsal");
  await rehearsal.getByRole("link", { name: "show in the rehearsal" }).click();
  await editor.run("View: Focus First Editor Group");
  await editor.goTo(10, 5);
  await editor.run("Show or Focus Hover");
  await page.locator(".monaco-hover").getByText("Quick Fix...").waitFor();
  const text = await page.locator("body").innerText();
  assert.match(text, /tries to delete subnet 'data'/);
  assert.ok(!text.includes(editor.scratch), "a path of this machine shows");
  await page.screenshot({ path });
});
