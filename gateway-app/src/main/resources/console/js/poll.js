import { Failure } from "./gateway.js";

/** @typedef {{ everyMs: number, patienceMs: number, onChange: () => void }} Pace */

/**
 * Keeps a reading up to date while the page is visible, with one request in flight at most. A failure keeps the last
 * value. Returns a function that asks again now.
 *
 * @template T
 * @param {import("./types.js").Reading<T>} reading
 * @param {Pace} pace
 * @param {(signal: AbortSignal) => Promise<T>} ask
 */
export function poll(reading, { everyMs, patienceMs, onChange }, ask) {
  let timer = 0;
  let isAsking = false;
  let isWanted = false;

  async function refresh() {
    clearTimeout(timer);
    isWanted = isAsking;
    if (isAsking || document.hidden) {
      return;
    }
    isAsking = true;
    try {
      reading.value = await ask(AbortSignal.timeout(patienceMs));
      reading.failure = undefined;
    } catch (thrown) {
      reading.failure = Failure.of(thrown);
    }
    isAsking = false;
    timer = setTimeout(refresh, isWanted ? 0 : everyMs);
    onChange();
  }

  document.addEventListener("visibilitychange", refresh);
  refresh();
  return refresh;
}
