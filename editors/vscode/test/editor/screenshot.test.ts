// Takes the manual's picture of the editor, if SINEW_SCREENSHOT names a file for it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Workbench } from "./workbench.ts";

const LOOK = {
  "breadcrumbs.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 12,
  "editor.lineHeight": 17,
  "editor.matchBrackets": "never",
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.scrollbar.horizontal": "hidden",
  "editor.scrollbar.vertical": "hidden",
  "editor.stickyScroll.enabled": false,
  "window.commandCenter": false,
  "window.title": "${activeEditorShort} - ${rootName}",
  "workbench.colorCustomizations": {
    "editor.rangeHighlightBackground": "#0000",
    "editor.findMatchHighlightBackground": "#0000",
  },
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": "Dark Modern",
};

const path = process.env.SINEW_SCREENSHOT;

test("the picture has the finding and the graph", { skip: !path }, async (context) => {
  const editor = await Workbench.start(LOOK);
  context.after(() => editor.stop());
  const { page, rehearsal } = editor;
  await page.setViewportSize({ width: 1400, height: 760 });
  await editor.open("main.bicep");
  await editor.notification("schemas").waitFor();
  await editor.run("Notifications: Clear All Notifications");
  await editor.run("View: Toggle Primary Side Bar Visibility");
  await editor.run("Sinew: Show the Rehearsal");
  await rehearsal.getByRole("link", { name: "show in the rehearsal" }).click();
  await editor.run("View: Focus First Editor Group");
  await editor.goTo(10, 5);
  // This has the hover's text, and makes room for it where the hover would cover the code.
  await page.keyboard.press("Alt+F8");
  await page.locator(".marker-widget").waitFor();
  await page.locator(".lightBulbWidget, .codicon-gutter-lightbulb-auto-fix").first().waitFor();
  const text = await page.locator("body").innerText();
  assert.match(text, /tries to delete subnet 'data'/);
  assert.ok(!text.includes(editor.scratch), "a path of this machine shows");
  await page.screenshot({ path });
});
