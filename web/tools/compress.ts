// Precompressed copies, for servers that can send them.
import { readFile, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";

export async function compress(files: { source: string; target: string }[]): Promise<void> {
  const params = { [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS };
  await Promise.all(
    files.map(async ({ source, target }) => {
      const bytes = await readFile(source);
      await writeFile(`${target}.gz`, await promisify(gzip)(bytes, { level: 9 }));
      await writeFile(`${target}.br`, await promisify(brotliCompress)(bytes, { params }));
    }),
  );
}
