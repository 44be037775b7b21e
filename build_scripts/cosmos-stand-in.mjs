// A Cosmos DB stand-in for tests: node cosmos-stand-in.mjs PACKAGE_FOLDER HOST PORT TLS_PORT
//
// It adds what @vercel/cosmosdb-server lacks: Azure's size limit, and errors on demand. A POST to
// /stand-in/DATABASE sets the statuses of that database's next requests, where 0 lets one through.
// It answers with the requests that have come since the last such POST.
import { createRequire } from "node:module";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";

const LARGEST_REQUEST = 2 * 2 ** 20;
const [folder, host, port, tlsPort] = process.argv.slice(2);
const { createHttpServer, createHttpsServer } = createRequire(import.meta.url)(folder);
const watched = new Map();

function answer(response, status, body) {
  response.writeHead(status, { "content-type": "application/json", "x-ms-retry-after-ms": "1" });
  response.end(JSON.stringify(body));
}

function serve(server, port) {
  const [handle] = server.listeners("request");
  server.removeAllListeners("request");
  server.on("request", async (request, response) => {
    const body = await buffer(request);
    const { method, url, headers } = request;
    const [, kind, database] = url.split("/");
    if (kind === "stand-in") {
      answer(response, 200, watched.get(database)?.requests ?? []);
      watched.set(database, { statuses: JSON.parse(body), requests: [] });
      return;
    }
    watched.get(database)?.requests.push({ method, url, headers });
    const status = body.length > LARGEST_REQUEST ? 413 : watched.get(database)?.statuses.shift();
    if (status) return answer(response, status, { message: `The stand-in answered ${status}` });
    // The package needs this header even for a container that has no partition key.
    const withKey = { "x-ms-documentdb-partitionkey": "[]", ...headers };
    handle(Object.assign(Readable.from([body]), { method, url, headers: withKey }), response);
  });
  return new Promise((resolve) => server.listen(Number(port), host, resolve));
}

// The driver sends a token only over TLS.
await serve(createHttpsServer({}), tlsPort);
await serve(createHttpServer(), port);
