// Pyodide's JavaScript glue without what nothing uses: WebGL, SDL, audio, and a variable for each of
// the wasm's 8,500 exports. A bundler cannot drop these, since the glue is one function that also
// stores each of them in `Module` and `wasmImports`, for any compiled extension that may come.
import { readFile } from "node:fs/promises";
import { transform } from "esbuild";
import ts from "typescript";

interface Request {
  /** The folder of the npm package. */
  pyodide: string;
  /** The names that the wasm and the compiled extensions import. */
  imported: string[];
}

/** A stretch of the source. If it only `defines` a name, it is not needed until that is used. */
interface Piece {
  code: string;
  defines?: string;
}

// What src/worker/emscripten.ts takes from the glue and from the wasm.
const FOR_LOADER = [
  ...["ENV", "FS", "stringToNewUTF8", "PyImport_ImportModule", "PyObject_GetAttrString"],
  ...["PyObject_CallNoArgs", "PyErr_Print", "PySys_GetObject", "PyDict_Clear"],
  ...["emscripten_get_sbrk_ptr", "emscripten_stack_get_end", "emscripten_stack_get_base"],
];

// These statements set up Pyodide's JavaScript API, a game's main loop, and sound.
const NOT_NEEDED = /^(pyodide_js_init\(|MainLoop\.|registerPostMainLoop\(|Module\S+=MainLoop\.)/;

// These are a page's canvas and the other file systems. Kept code mentions them, but uses none.
const LEFT_EMPTY = ["Browser", "SDL", "IDBFS", "NODEFS", "PROXYFS", "WORKERFS"];

// These three are `f.sig="vi"`, `Module["f"]=f` and `_f=Module["_f"]=wasmExports["f"]`.
const ASSIGNMENTS = [
  /^([\w$]+)\.(?:sig|stub)=[\w"]+;?$/,
  /^Module\["([\w$]+)"\]=\1;?$/,
  /^([\w$]+)=Module\["\1"\]=wasmExports\["[\w$]+"\](?:\.value>>>0)?;?$/,
];

/** The smaller glue, and every word in it, among which are the exports that it reads. */
export async function trimGlue({ pyodide, imported }: Request) {
  const source = await readFile(`${pyodide}/pyodide.asm.mjs`, "utf8");
  const file = ts.createSourceFile("glue.js", source, ts.ScriptTarget.Latest, true);
  const pieces = file.statements.flatMap(piecesOf);

  // Any word counts as a use, even in a string, so a mistake can only keep too much.
  const used = new Set([...imported, ...FOR_LOADER]);
  const unused = new Set(pieces);
  for (let before = 0; before !== unused.size; ) {
    before = unused.size;
    for (const piece of unused) {
      if (piece.defines && !used.has(piece.defines)) continue;
      unused.delete(piece);
      for (const word of words(piece.code)) used.add(word);
    }
  }
  const kept = pieces.filter((piece) => !unused.has(piece)).map(({ code }) => code);
  const { code } = await transform(kept.join("\n"), { minifyWhitespace: true });
  return { code, words: [...used].sort() };
}

function piecesOf(statement: ts.Statement): Piece[] {
  const code = statement.getText();
  if (NOT_NEEDED.test(code)) return [];
  if (ts.isFunctionDeclaration(statement)) {
    const { name, body } = statement as Required<ts.FunctionDeclaration>;
    if (!["_createPyodideModule", "assignWasmExports"].includes(name.text))
      return [{ code, defines: name.text }];
    const head = code.slice(0, body.getStart() - statement.getStart());
    return [{ code: `${head}{` }, ...body.statements.flatMap(piecesOf), { code: "}" }];
  }
  if (ts.isVariableStatement(statement) && code.startsWith("var "))
    return statement.declarationList.declarations.flatMap(piecesOfVariable);
  const defines = ASSIGNMENTS.map((pattern) => pattern.exec(code)?.[1]).find(Boolean);
  return [{ code: `${code};`, defines }];
}

function piecesOfVariable(variable: ts.VariableDeclaration): Piece[] {
  const { name, initializer } = variable;
  if (name.getText() === "wasmImports") {
    const entries = (initializer as ts.ObjectLiteralExpression).properties.map((entry) => ({
      code: `${entry.getText()},`,
      defines: entry.name && words(entry.name.getText())[0],
    }));
    return [{ code: "var wasmImports={" }, ...entries, { code: "};" }];
  }
  if (LEFT_EMPTY.includes(name.getText())) return [{ code: `var ${name.getText()};` }];
  const defines = ts.isIdentifier(name) && isInert(initializer) ? name.text : undefined;
  return [{ code: `var ${variable.getText()};`, defines }];
}

/** Whether computing a value has no effect. */
function isInert(value: ts.Node | undefined): boolean {
  if (!value || ts.isFunctionLike(value) || ts.isLiteralExpression(value)) return true;
  if (ts.isPropertyAccessExpression(value)) return LEFT_EMPTY.includes(value.expression.getText());
  if (ts.isPropertyAssignment(value)) return isInert(value.initializer);
  if (ts.isObjectLiteralExpression(value)) return value.properties.every(isInert);
  if (ts.isArrayLiteralExpression(value)) return value.elements.every(isInert);
  if (ts.isPrefixUnaryExpression(value)) return ts.isLiteralExpression(value.operand);
  return ts.isIdentifier(value) || ["null", "true", "false"].includes(value.getText());
}

function words(code: string): string[] {
  return code.match(/[\w$]+/g) ?? [];
}
