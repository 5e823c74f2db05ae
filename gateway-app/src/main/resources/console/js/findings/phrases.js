/** @import { Queue } from "../types.js" */
import { distinct, max, queueTotal } from "../collections.js";
import { bytes, count, duration } from "../format.js";

/**
 * Gateways often report the same.
 *
 * @param {import("../types.js").Trouble[]} troubles
 */
export function problemsOf(troubles) {
  return distinct(troubles.flatMap((trouble) => trouble.problems)).sort();
}

/** @param {Queue[]} queues */
export function backlog(queues) {
  const pieces = queueTotal(queues, (queue) => queue.dataFiles);
  if (pieces === 0) {
    return "New rows will wait on disk.";
  }
  const size = bytes(queueTotal(queues, (queue) => queue.dataCompressedBytes));
  const age = duration(max(queues, (queue) => queue.oldestAgeSeconds));
  return `The queues hold ${count(pieces, "piece")} (${size}), the oldest for ${age}.`;
}
