// Bundles the page's script and the worker's, and lists the packages that went into them.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const [scripts, out] = process.argv.slice(2);
const packages = new Set();
for (const [name, format] of [["page", "iife"], ["worker", "esm"]]) {
  const { metafile } = await build({
    entryPoints: [`${scripts}/${name}.js`],
    outfile: `${out}/${name}.js`,
    format,
    bundle: true,
    minify: true,
    metafile: true,
    nodePaths: [resolve("node_modules")],
    external: ["node:*", "ws"], // Pyodide asks for these only outside a browser.
  });
  for (const file of Object.keys(metafile.inputs)) {
    packages.add(file.match(/node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1]);
  }
}
writeFileSync(`${out}/packages.json`, JSON.stringify([...packages].filter(Boolean).sort()));
