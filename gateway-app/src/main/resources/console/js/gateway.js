/** Requests to the gateway that served the page. */

/** Relative to this file, so that the console also works below a proxy's prefix. */
const ROOT = new URL("../../", import.meta.url);
// A page that was opened as user:password@host may not repeat them in its requests. The browser sends them anyway.
ROOT.username = ROOT.password = "";

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status the HTTP status, or 0 if there was no answer
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** @param {unknown} thrown */
  static of(thrown) {
    if (thrown instanceof Failure) {
      return thrown;
    }
    const timedOut = thrown instanceof DOMException && thrown.name === "TimeoutError";
    return new Failure(timedOut ? "No answer came in time" : `No answer: ${thrown}`, 0);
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
  const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  const reason = isProblem ? (await response.json()).detail : (await response.text()).trim();
  throw new Failure(reason || `HTTP status ${response.status}`, response.status);
}

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 */
export async function get(url, signal) {
  return (await request(url, { signal })).json();
}

/**
 * The rows of a query, as objects. It is sent with GET, which cannot write.
 *
 * @param {string} query
 * @param {AbortSignal} signal
 */
export async function select(query, signal) {
  const url = sqlRoute({ query, default_format: "JSON", output_format_json_quote_64bit_integers: "0" });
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
