// Pyodide as its manual has it. The wheels come by URL, which spares it the index's round trips.
const ready = (async () => {
  const url = (name) => new URL(`/stock/${name}`, location.href).href;
  const { loadPyodide } = await import(url("pyodide.mjs"));
  const listed = fetch(url("wheels.json")).then((response) => response.json());
  const pyodide = await loadPyodide();
  const [micropip, ...wheels] = (await listed).map(url);
  await pyodide.loadPackage(micropip);
  await pyodide.pyimport("micropip").install.callKwargs(pyodide.toPy(wheels), { deps: false });
  return pyodide.pyimport("stock_porters").port_text;
})();

self.onmessage = async ({ data: { domain, text } }) => {
  postMessage(await ready.then((port) => port(domain, text)).catch((error) => new Error(error)));
};
