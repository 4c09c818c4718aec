// Runs precompile.py in the page's own Python, since bytecode suits one version only.
import { readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [out] = process.argv.slice(2);
const python = await loadPyodide();
python.FS.writeFile("/tmp/site.zip", readFileSync(`${out}/site.zip`));
python.runPython(readFileSync("precompile.py", "utf8"));
for (const name of ["site.zip", "python_stdlib.zip"]) {
  writeFileSync(`${out}/${name}`, python.FS.readFile(`/tmp/${name}`));
}
