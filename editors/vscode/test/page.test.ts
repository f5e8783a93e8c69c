import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { messagePage, rehearsalPage } from "../src/page.ts";

const folder = resolve("/repository/infra");

/** The arguments of a link's command, decoded twice as the editor does. */
function target(href: string): unknown {
  const page = rehearsalPage({ html: `<a class="x" href="${href}">a</a>`, folder });
  const query = /^<a class="x" href="command:sinew\.openSource\?([^"<>&]+)">a<\/a>$/.exec(
    page,
  )?.[1];
  assert.ok(query, page);
  return JSON.parse(decodeURIComponent(decodeURIComponent(query)));
}

test("a link to source opens the file at its line", () => {
  assert.deepEqual(target("../main.bicep#L12"), [resolve("/repository/main.bicep"), 12]);
});

test("any name of a file comes through a link", () => {
  const name = `a "b" <c> #d %41 $& é😀.bicep`;
  assert.deepEqual(target(`${encodeURIComponent(name)}#L1`), [resolve(folder, name), 1]);
});

test("links within the page, and text that looks like a link, stay as they are", () => {
  const html = `<a href="#row-0-1">a</a><pre>&lt;a href=&quot;a.bicep#L1&quot;&gt;</pre>`;
  assert.equal(rehearsalPage({ html, folder }), html);
});

test("a message stays text", () => {
  assert.match(messagePage("<b>&"), /<p>&#60;b&#62;&#38;<\/p>/);
});
