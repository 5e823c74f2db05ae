import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

/** A load balancer that gives each request to the next server. It has no health checks, so a dead one costs a 502. */
export class LoadBalancer {
  /** @type {(url: string) => boolean} which requests have their connection cut, and never arrive */
  cuts = () => false;

  #port;
  #server;
  #turns = new Map();

  /**
   * @param {number} port
   * @param {string[]} targets
   */
  constructor(port, targets) {
    this.url = `http://127.0.0.1:${port}`;
    this.#port = port;
    this.#server = createServer((incoming, outgoing) => {
      const { method, headers, url = "" } = incoming;
      if (this.cuts(url)) {
        incoming.socket.destroy();
        return;
      }
      // Each path takes its own turns. An even number of polls would otherwise keep each on one server.
      const [path] = url.split("?");
      const turn = this.#turns.get(path) ?? 0;
      this.#turns.set(path, turn + 1);
      const forwarded = request(`${targets[turn % targets.length]}`, { method, headers, path: url, agent: false });
      forwarded.on("response", (answer) => {
        outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
        pipeline(answer, outgoing, () => {});
      });
      forwarded.on("error", () => {
        if (!outgoing.headersSent) {
          outgoing.writeHead(502, { "Content-Type": "text/html" }).end("<h1>Bad Gateway</h1>");
        }
      });
      outgoing.on("close", () => forwarded.destroy());
      incoming.pipe(forwarded);
    });
  }

  async start() {
    await once(this.#server.listen(this.#port, "127.0.0.1"), "listening");
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
