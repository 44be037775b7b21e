// Even with its telemetry off, Next asks the npm registry about newer releases. Tests must not.
const fetchAnywhere = globalThis.fetch;
globalThis.fetch = async (resource, options) => {
  const { hostname } = new URL(resource.url ?? resource);
  if (hostname && hostname !== "127.0.0.1") throw new TypeError(`Tests do not reach ${hostname}`);
  return fetchAnywhere(resource, options);
};
