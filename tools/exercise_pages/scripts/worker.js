// Starts Python from the files that the page sends, and passes requests to lincls.course.page.desk.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
  return bytes;
}

export async function start({ files, cells }) {
  // Pyodide would fetch its files, which file:// forbids. So this worker has no network at all.
  const headers = { "content-type": "application/wasm" };
  self.fetch = async (url) => new Response(bytesOf(files[String(url).split("/").pop()]), { headers });
  const python = await loadPyodide({
    indexURL: "file:///",
    createPyodideModule,
    lockFileContents: { info, packages: {} },
  });
  python.setStdin({ error: true });
  python.unpackArchive(bytesOf(files["site.zip"]), "zip", { extractDir: "/site" });
  python.runPython("import sys; sys.path.append('/site'); sys.dont_write_bytecode = True");
  const { serve } = python.pyimport("lincls.course.page.desk");
  const answer = serve(JSON.stringify(cells), (event) => postMessage({ event: JSON.parse(event) }));
  self.onmessage = ({ data }) => {
    try {
      postMessage({ reply: JSON.parse(answer(JSON.stringify(data))) });
    } catch (error) {
      postMessage({ failure: String(error) });
    }
  };
  postMessage({ ready: true });
}
