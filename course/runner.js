/* Starts runner.py in Pyodide, under Deno. All that it may read is in this file's folder. */
/* global Deno */
import { createRequire } from "node:module";

const folder = import.meta.dirname;
/* Pyodide's loader takes Deno for Node, and expects these. */
Object.assign(globalThis, {
  require: createRequire(import.meta.url),
  __dirname: folder,
  __filename: import.meta.filename,
});
const { loadPyodide } = globalThis.require("./pyodide.js");

const job = await new Response(Deno.stdin.readable).text();
const quiet = { messageCallback() {} };
const pyodide = await loadPyodide({
  indexURL: `${folder}/`,
  env: { HOME: "/home/pyodide", MPLBACKEND: "Agg" },
  stdin: () => null,
  stdout() {},
});
await pyodide.loadPackage("numpy", quiet);
await pyodide.loadPackagesFromImports(JSON.parse(job).imports, quiet);
pyodide.unpackArchive(new Uint8Array(Deno.readFileSync(`${folder}/library.zip`)), "zip", {
  extractDir: pyodide.runPython("import site; site.getsitepackages()[0]"),
});

/* Python looks here for a signal as it runs, and 2 is SIGINT. */
let deadline = Infinity;
pyodide.setInterruptBuffer({
  get 0() {
    if (Date.now() < deadline) return 0;
    deadline = Infinity;
    return 2;
  },
  set 0(signal) {},
});

function alarm(seconds) {
  deadline = seconds ? Date.now() + 1000 * seconds : Infinity;
}

function send(line) {
  let bytes = new TextEncoder().encode(`${line}\n`);
  while (bytes.length) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
}

pyodide.runPython("import tqdm; tqdm.tqdm.monitor_interval = 0"); /* there are no threads */
pyodide.pyimport("runner").run(pyodide.pyimport("json").loads(job), send, alarm);
