import { request } from "./gateway.js";

/** The browser reads the blob after the click, and does not say when it has. */
const KEEP_BLOB_MS = 60_000;

/**
 * Saves an answer as a file once all of it has come. A plain link would keep a failure from the page.
 *
 * @param {URL} url
 * @param {string} name for an answer that names no file
 */
export async function download(url, name) {
  const response = await request(url);
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition")?.match(/filename="([^"]+)"/)?.[1] ?? name;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_BLOB_MS);
}
