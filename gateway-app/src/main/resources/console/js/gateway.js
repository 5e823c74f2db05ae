/** Requests to the address that served the page. Behind a load balancer, each may reach another gateway. */

/** Relative to this file, so that the console also works below a proxy's prefix. */
const ROOT = new URL("../../", import.meta.url);
// A page that was opened as user:password@host may not repeat them in its requests. The browser sends them anyway.
ROOT.username = ROOT.password = "";

const PROXY_STATUSES = [502, 503, 504];

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status the HTTP status, or 0 if there was no answer
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** The request may or may not have had its effect. */
  get isUnanswered() {
    return this.status === 0;
  }

  /**
   * A browser's own words for a failed request say nothing of its cause, so they are not passed on.
   *
   * @param {unknown} thrown
   */
  static of(thrown) {
    if (thrown instanceof Failure) {
      return thrown;
    }
    if (thrown instanceof SyntaxError) {
      return new Failure("The answer was not a gateway's. Check what stands between it and this browser.", 0);
    }
    const timedOut = thrown instanceof DOMException && thrown.name === "TimeoutError";
    return new Failure(timedOut ? "No answer came in time." : "The connection to the gateway failed.", 0);
  }
}

/**
 * The URL of a route under /api/v1.
 *
 * @param {string[]} path
 * @param {Record<string, string>} [parameters]
 */
export function route(path, parameters = {}) {
  return locate(`api/v1/${path.map(segmentOf).join("/")}`, parameters);
}

/**
 * A browser takes "." and ".." for steps in the path, even if they are encoded. The gateway ignores a semicolon.
 *
 * @param {string} name
 */
function segmentOf(name) {
  return name === "." || name === ".." ? `${name};` : encodeURIComponent(name);
}

/**
 * The URL of ClickHouse's HTTP interface.
 *
 * @param {Record<string, string>} parameters
 */
export function sqlRoute(parameters) {
  return locate("", parameters);
}

/**
 * A successful response. Any other is thrown as a Failure with the gateway's own words.
 *
 * @param {URL} url
 * @param {RequestInit} [options]
 */
export async function request(url, options = {}) {
  const response = await fetch(url, { cache: "no-store", ...options });
  if (response.ok) {
    return response;
  }
  throw await failureOf(response);
}

/** @param {Response} response */
async function failureOf(response) {
  const { status, headers } = response;
  const type = headers.get("Content-Type") ?? "";
  if (type.startsWith("application/problem+json")) {
    return new Failure((await response.json()).detail ?? `HTTP status ${status}.`, status);
  }
  if (PROXY_STATUSES.includes(status) && !headers.has("X-ClickHouse-Exception-Code")) {
    return new Failure(`A proxy got no answer from the gateway (status ${status}).`, 0);
  }
  const reason = type.startsWith("text/html") ? "" : (await response.text()).trim();
  return new Failure(reason || `HTTP status ${status}.`, status);
}

/**
 * Asks twice if need be, since a load balancer may not yet know that one of its gateways is gone.
 *
 * @param {URL} url
 * @param {AbortSignal} signal
 */
export async function get(url, signal) {
  const ask = async () => (await request(url, { signal })).json();
  return ask().catch((thrown) => (Failure.of(thrown).isUnanswered ? ask() : Promise.reject(thrown)));
}

/**
 * The rows of a query, as objects. It is sent with GET, which cannot write, and is kept out of the query log.
 *
 * @param {string} query
 * @param {AbortSignal} signal
 */
export async function select(query, signal) {
  const settings = { output_format_json_quote_64bit_integers: "0", log_queries: "0" };
  const url = sqlRoute({ query, default_format: "JSON", ...settings });
  return (await get(url, signal)).data;
}

/**
 * @param {string} path
 * @param {Record<string, string>} parameters
 */
function locate(path, parameters) {
  const url = new URL(path, ROOT);
  url.search = new URLSearchParams(parameters).toString();
  return url;
}
