// One running copy of Pyodide's wasm, driven through its glue and Python's C functions.
// tools/glue.ts lists the names that this file uses, so that the lean runtime keeps them.
import { unzipSync } from "fflate";

/** Pyodide's script. It takes settings, and adds all else to that same object. */
export type Glue = (settings: object) => Promise<unknown>;

/** The parts of memory that are in use: what lies below the stack, and what lies above it. */
export type Memory = [Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>];

export interface Instance {
  /** Unpack a zip file or a wheel into a folder of Python's library. */
  unpack(archive: Uint8Array, into: "." | "site-packages"): void;
  /** Call a function of bundle/_portside_worker.py. It throws `Stopped` or Python's traceback. */
  call(name: string, request?: string): string;
  copyMemory(): Memory;
  /** Set up the modules `js` and `pyodide`, which only the published glue can do. */
  connectJavaScript(): void;
}

/** Python is dead. `lastWords` is what it wrote before it stopped itself, and is otherwise empty. */
export class Stopped extends Error {
  readonly lastWords: string;

  constructor(reason: unknown, lastWords = "") {
    super(`${reason}`);
    this.lastWords = lastWords;
  }
}

interface Module {
  API: { finalizeBootstrap(): void };
  ENV: Record<string, string>;
  FS: {
    mkdirTree(path: string): void;
    readFile(path: string): Uint8Array;
    writeFile(path: string, data: Uint8Array, options?: object): void;
  };
  HEAPU8: Uint8Array<ArrayBuffer>;
  HEAPU32: Uint32Array;
  stringToNewUTF8(text: string): number;
}

type Exports = Record<
  | "PyImport_ImportModule"
  | "PyObject_GetAttrString"
  | "PyObject_CallNoArgs"
  | "PyErr_Print"
  | "PySys_GetObject"
  | "PyDict_Clear"
  | "emscripten_stack_get_end"
  | "emscripten_stack_get_base"
  | "emscripten_get_sbrk_ptr",
  (...values: number[]) => number
>;

const LIBRARY = "/lib/python3.14";
const [REQUEST, ANSWER] = ["/tmp/request", "/tmp/answer"];
const ENVIRONMENT = {
  HOME: "/home/pyodide",
  PYTHONPATH: LIBRARY,
  // With this, a stray SystemExit is reported like any other error.
  PYTHONINSPECT: "1",
  // The lean wasm has no frozen copy of `os`, `site` and the like.
  PYTHON_FROZEN_MODULES: "off",
};
const NO_VALUE = Symbol("the error value of Pyodide's C code");

/** Python starts as usual, unless it is given the `memory` of one that has started already. */
export async function instantiate(
  glue: Glue,
  wasm: WebAssembly.Module,
  stdlib: Uint8Array,
  memory?: Memory,
): Promise<Instance> {
  let c!: Exports;
  let stopped: Stopped | undefined;
  let traceback: string[] | undefined;
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  const write = (path: string, data: Uint8Array) =>
    module.FS.writeFile(path, data, { canOwn: true });
  const answer = () => decoder.decode(module.FS.readFile(ANSWER));

  const module = {} as Module;
  await new Promise((resolve, reject) => {
    Object.assign(module, {
      API: { config: { jsglobals: {} }, runtimeEnv: { IN_BROWSER: true } },
      noInitialRun: !!memory,
      printErr: (line: string) => (traceback ? traceback.push(line) : console.warn(line)),
      onExit: (status: number) => reject(new Stopped(`Python exited with the status ${status}`)),
      // Each function that the lean wasm lacks aborts. No porter can catch what is thrown here.
      onAbort(reason: unknown) {
        stopped ??= new Stopped(`Python aborted ${reason}`, answer());
        reject(stopped);
        throw stopped;
      },
      preRun: [
        () => {
          Object.assign(module.ENV, ENVIRONMENT);
          for (const folder of ["site-packages", "lib-dynload"]) {
            module.FS.mkdirTree(`${LIBRARY}/${folder}`);
          }
          module.FS.mkdirTree(ENVIRONMENT.HOME);
          write("/lib/python314.zip", stdlib);
          write(ANSWER, new Uint8Array());
        },
      ],
      instantiateWasm(imports: WebAssembly.Imports, done: (...result: unknown[]) => void) {
        Object.assign(imports.env as object, {
          Jsv_GetError_import: () => NO_VALUE,
          JsvError_Check: (value: unknown) => value === NO_VALUE,
        });
        WebAssembly.instantiate(wasm, imports)
          .then((instance) => {
            c = instance.exports as Exports;
            done(instance, wasm);
          })
          .catch(reject);
      },
    });
    glue(module).then(resolve, reject);
  });
  if (memory) {
    module.HEAPU8.set(memory[0]);
    module.HEAPU8.set(memory[1], c.emscripten_stack_get_base());
  }

  /** Python's C functions give zero when they raise an error. */
  function checked(result: number): number {
    if (stopped) throw stopped; // A compiled extension may have swallowed it.
    if (result) return result;
    traceback = [];
    c.PyErr_Print();
    throw new Error(traceback.join("\n"));
  }

  const functions = new Map<string, number>();
  function find(name: string): number {
    const worker = c.PyImport_ImportModule(module.stringToNewUTF8("_portside_worker"));
    const found = checked(c.PyObject_GetAttrString(checked(worker), module.stringToNewUTF8(name)));
    functions.set(name, found);
    return found;
  }

  return {
    // This is far quicker than Pyodide's `loadPackage`, which unpacks in Python.
    unpack(archive, into) {
      const folders = new Set<string>();
      for (const [name, bytes] of Object.entries(unzipSync(archive))) {
        const path = `${LIBRARY}/${into}/${name}`;
        const folder = path.replace(/\/[^/]*$/, "");
        if (!folders.has(folder)) module.FS.mkdirTree(folder);
        folders.add(folder);
        if (!name.endsWith("/")) write(path, bytes);
      }
      // Python remembers what each folder held, and a coarse clock would hide the change from it.
      c.PyDict_Clear(c.PySys_GetObject(module.stringToNewUTF8("path_importer_cache")));
    },
    call(name, request = "") {
      write(REQUEST, encoder.encode(request));
      write(ANSWER, new Uint8Array());
      checked(c.PyObject_CallNoArgs(functions.get(name) ?? find(name)));
      return answer();
    },
    copyMemory: () => [
      module.HEAPU8.slice(0, c.emscripten_stack_get_end()),
      module.HEAPU8.slice(
        c.emscripten_stack_get_base(),
        module.HEAPU32[c.emscripten_get_sbrk_ptr() / 4],
      ),
    ],
    connectJavaScript: () => module.API.finalizeBootstrap(),
  };
}
