// Compile to bytecode inside the pinned Pyodide, whatever the host's Python.
import { loadPyodide } from "pyodide";

interface Request {
  /** pyodide-build and what it imports, unpacked. */
  toolchain: string;
  /** The compiled standard library, once there is one, to start more quickly. */
  stdlib: string | null;
  /** The folder that `script` works in. */
  folder: string;
  script: string;
  env: Record<string, string>;
}

export async function compile(request: Request): Promise<void> {
  const { toolchain, stdlib, folder, script, env } = request;
  const pyodide = await loadPyodide({
    stdLibURL: stdlib ?? undefined,
    // Nothing may come from a CDN, and nothing may depend on the clock.
    packageBaseUrl: folder,
    env: { ...env, SOURCE_DATE_EPOCH: "1000000000", PYTHONHASHSEED: "0" },
  });
  pyodide.mountNodeFS("/toolchain", toolchain);
  pyodide.mountNodeFS("/build", folder);
  pyodide.runPython(script);
}
