// A window of the editor on a copy of the example, and the things that a user does in it.

import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import {
  type Browser,
  type FrameLocator,
  type Locator,
  type Page,
  chromium,
} from "playwright-core";
import { CodeServer, type Settings } from "./code-server.ts";

const EXAMPLE = join(import.meta.dirname, "../../../../examples/lost-subnet");
const TIMEOUT_MS = 30_000;

function launchChromium(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (executablePath === undefined) throw new Error("chromium is not on PATH");
  return chromium.launch({
    executablePath,
    args: [
      ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
      ...["--disable-gpu", "--disable-quic"],
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

export class Workbench {
  readonly page: Page;
  readonly server: CodeServer;
  /** A temporary folder that holds the workspace and everything else. */
  readonly scratch: string;
  readonly #browser: Browser;

  private constructor(browser: Browser, page: Page, scratch: string) {
    this.#browser = browser;
    this.page = page;
    this.scratch = scratch;
    this.server = new CodeServer(join(scratch, "home"));
  }

  static async start(settings: Settings = {}): Promise<Workbench> {
    const program = process.env.SINEW;
    if (!program) throw new Error("set SINEW to the path of the sinew program");
    const browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    page.setDefaultTimeout(TIMEOUT_MS);
    const workbench = new Workbench(browser, page, await mkdtemp(join(tmpdir(), "sinew-editor-")));
    try {
      await cp(EXAMPLE, workbench.folder, { recursive: true });
      const address = await workbench.server.start(resolve(program), settings);
      await page.goto(`${address}?folder=${encodeURIComponent(workbench.folder)}`);
      await page.getByRole("treeitem", { name: "main.bicep" }).waitFor();
      return workbench;
    } catch (error) {
      await workbench.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    await this.#browser.close();
    await this.server.stop();
    await rm(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  get folder(): string {
    return join(this.scratch, "lost-subnet");
  }

  /** A webview is a frame within a frame. */
  get rehearsal(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Rows of the Problems panel, which must be open. */
  problem(text: string): Locator {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: text });
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  line(text: string): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text });
  }

  async write(name: string, text: string): Promise<void> {
    const path = join(this.folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  }

  async configure(settings: Settings): Promise<void> {
    await this.write(".vscode/settings.json", JSON.stringify(settings));
  }

  async run(command: string): Promise<void> {
    await this.#pick(`>${command}`, command);
  }

  async open(name: string): Promise<void> {
    // A search by name would need ripgrep, which not every build of code-server has.
    await this.#pick(join(this.folder, name), basename(name));
    await this.page
      .locator(`.editor-instance .monaco-editor.focused[data-uri$="/${name}"]`)
      .waitFor();
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.#pick(`:${line}:${column}`, "go to line");
    await this.cursorAt(line, column).waitFor();
  }

  cursorAt(line: number, column: number): Locator {
    return this.page.locator(".statusbar").getByText(`Ln ${line}, Col ${column}`, { exact: true });
  }

  /** The commands in the palette whose titles start so. */
  async commands(start: string): Promise<string[]> {
    const labels = await this.#search(`>${start}`, start);
    await labels.first().waitFor();
    const titles = await labels.allInnerTexts();
    await this.page.keyboard.press("Escape");
    return titles.filter((title) => title.startsWith(start));
  }

  async #pick(typed: string, label: string): Promise<void> {
    await (await this.#search(typed, label)).first().click();
  }

  async #search(typed: string, label: string): Promise<Locator> {
    const picker = this.page.locator(".quick-input-widget");
    await this.page.keyboard.press("F1");
    await picker.locator("input[type=text]").fill(typed);
    return picker.locator(".label-name", { hasText: label });
  }
}
