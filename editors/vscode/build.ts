// Writes what the package holds beside its sources: the bundle, the grammar and the licences.

import { copyFile, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { grammar } from "./grammar/index.ts";

/** The licence of each package that has one of these files, which a bundle must carry. */
async function notices(files: string[]): Promise<string> {
  const packages = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const texts: string[] = [];
  for (const folder of new Set(packages.sort())) {
    const licence = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
    if (licence === undefined) throw new Error(`${folder} has no licence file`);
    const name = folder.replace(/.*node_modules\//, "");
    texts.push(`== ${name}\n\n${await readFile(join(folder, licence), "utf8")}`);
  }
  return texts.join("\n");
}

await rm("dist", { recursive: true, force: true });
await mkdir("dist");
const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.cjs",
  bundle: true,
  external: ["vscode"],
  format: "cjs",
  platform: "node",
  target: "node20",
  minify: true,
  metafile: true,
});
await writeFile("dist/bicep.tmLanguage.json", JSON.stringify(grammar));
await writeFile("dist/third-party-notices.txt", await notices(Object.keys(metafile.inputs)));
await copyFile("../../LICENSE", "LICENSE");
