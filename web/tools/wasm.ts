// Read and write WebAssembly with Binaryen. bundle/wasm.py explains what is asked and answered.
import { readFile, writeFile } from "node:fs/promises";
import binaryen from "binaryen";

interface Changes {
  source: string;
  target: string;
  /** A new name for some of the imports, by their old one. */
  imports: Record<string, string>;
  exports: string[];
  functions: number[];
  /** Each function that is not kept calls this import, and then traps. */
  instead: string;
  memory: [address: number, base64: string][];
}

// Binaryen's type declarations lack these parts of its API.
type Module = binaryen.Module & {
  getNumDataSegments(): number;
  getDataSegmentInfo(segment: number): { offset: number; data: ArrayBuffer };
};
const api = binaryen as unknown as {
  Function: { setBody(target: binaryen.FunctionRef, body: binaryen.ExpressionRef): void };
  readBinary(binary: Uint8Array, features: number): Module;
};

// These are what Pyodide uses. With more, Binaryen might write something that a browser lacks.
const FEATURES = [
  ...["BulkMemory", "BulkMemoryOpt", "CallIndirectOverlong", "ExceptionHandling"],
  ...["Multivalue", "MutableGlobals", "NontrappingFPToInt", "ReferenceTypes", "SignExt"],
].reduce((all, name) => all | Reflect.get(binaryen.Features, name), 0);

export async function readWasm({ source }: { source: string }) {
  const module = await load(source);
  const functions = functionsOf(module);
  const numberOf = new Map(functions.map(({ name }, number) => [name, number]));
  const table = binaryen.getElementSegmentInfo(module.getElementSegmentByIndex(0));
  return {
    imports: [...functions, ...globalsOf(module)].flatMap((each) =>
      each.module ? [[each.module, each.base]] : [],
    ),
    exports: exportsOf(module)
      .filter(({ kind }) => kind === binaryen.ExternalFunction)
      .map(({ name, value }) => [name, numberOf.get(value)]),
    pointers: table.data.map((name) => numberOf.get(name)),
    functions: functions.flatMap(({ body }, number) => {
      if (!body) return [];
      const text = binaryen.emitText(body);
      const all = (pattern: RegExp) => Array.from(text.matchAll(pattern), (found) => found[1]);
      const called = all(/(?:call|ref\.func) \$([^\s)]+)/g).map((name) => numberOf.get(`${name}`));
      const numbers = all(/(?:i32\.const |offset=)(\d+)/g).map(Number);
      return [[number, text.split("(").length - 1, [...new Set(called)], [...new Set(numbers)]]];
    }),
    memory: times(module.getNumDataSegments(), (index) => {
      const { offset, data } = module.getDataSegmentInfo(module.getDataSegmentByIndex(index));
      return [offset, Buffer.from(data).toString("base64")];
    }),
  };
}

export async function writeWasm(changes: Changes): Promise<void> {
  const module = await load(changes.source);
  const functions = functionsOf(module);
  const instead = functions.find(({ base }) => base === changes.instead)?.name as string;
  const [kept, exported] = [new Set(changes.functions), new Set(changes.exports)];
  const renamed = new Map<string | null, string>(Object.entries(changes.imports));

  for (const [number, { name, body, base, module: from, params, results }] of functions.entries()) {
    const newName = renamed.get(base);
    if (body && !kept.has(number)) {
      const trap = module.block(null, [
        module.call(instead, [], binaryen.none),
        module.unreachable(),
      ]);
      api.Function.setBody(module.getFunction(name), trap);
    } else if (from && newName) {
      module.addFunctionImport(name, "env", newName, params, results);
    }
  }
  for (const { name, base, module: from, type, mutable } of globalsOf(module)) {
    const newName = renamed.get(base);
    if (from && newName) module.addGlobalImport(name, from, newName, type, mutable);
  }
  for (const { name } of exportsOf(module)) if (!exported.has(name)) module.removeExport(name);

  const { initial, max } = module.getMemoryInfo();
  const segments = changes.memory.map(([address, data]) => ({
    offset: module.i32.const(address),
    data: Buffer.from(data, "base64"),
  }));
  module.setMemory(initial, max as number, null, segments);
  // The first pass makes the traps equal, so that the second can merge them. None optimises code.
  module.runPasses(["reorder-locals", "duplicate-function-elimination"]);
  module.runPasses(["remove-unused-module-elements"]);
  if (!module.validate()) throw new Error("the lean wasm is not valid");
  await writeFile(changes.target, module.emitBinary());
}

async function load(path: string): Promise<Module> {
  return api.readBinary(await readFile(path), FEATURES);
}

function functionsOf(module: Module) {
  const info = (index: number) => binaryen.getFunctionInfo(module.getFunctionByIndex(index));
  return times(module.getNumFunctions(), info);
}

function globalsOf(module: Module) {
  const info = (index: number) => binaryen.getGlobalInfo(module.getGlobalByIndex(index));
  return times(module.getNumGlobals(), info);
}

function exportsOf(module: Module) {
  const info = (index: number) => binaryen.getExportInfo(module.getExportByIndex(index));
  return times(module.getNumExports(), info);
}

function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function importedNames(binaries: string[]): string[] {
  return binaries
    .flatMap((base64) =>
      WebAssembly.Module.imports(new WebAssembly.Module(Buffer.from(base64, "base64"))),
    )
    .map(({ name }) => name);
}
