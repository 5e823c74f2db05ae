/**
 * What is wrong, where, and what to do about it.
 *
 * @import { Overview, State } from "./types.js"
 * @typedef {object} Finding
 * @property {"critical" | "warning"} tone critical if rows cannot get where they belong
 * @property {string} title
 * @property {string} advice
 * @property {string} [reason] in the words of whatever failed
 * @property {string} [section] the panel that has the details and the buttons
 */
import { queuedTables } from "./conditions.js";
import { ofDelivery, ofGateways, ofHealth, ofOutage, ofReplicas } from "./findings/servers.js";
import { ofDoubt, ofInserts, ofKafka, ofParked, ofQueues, ofSkipped, ofWindows } from "./findings/tables.js";

/**
 * The critical first, and causes before their effects.
 *
 * @param {State} state
 * @param {Overview} overview
 */
export function findingsOf(state, overview) {
  const shards = state.cluster.value?.shards ?? [];
  const all = [
    ...ofOutage(state),
    ...ofGateways(overview),
    ...ofHealth(state, overview),
    ...shards.flatMap((shard) => [...ofDelivery(state, shard), ...ofReplicas(state, shard)]),
    ...ofDoubt(overview),
    ...ofParked(overview),
    ...queuedTables(overview).flatMap((table) => [...ofQueues(overview, table)]),
    ...ofKafka(overview),
    ...ofInserts(overview),
    ...ofSkipped(state),
    ...ofWindows(state),
  ];
  return ["critical", "warning"].flatMap((tone) => all.filter((finding) => finding.tone === tone));
}
