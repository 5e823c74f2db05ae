/** @import { Sample, State } from "./types.js" */
import { get, route, select } from "./gateway.js";
import { poll } from "./poll.js";
import { SPAN_MS } from "./samples.js";

const HOLDINGS = `
  SELECT database, table, shard_num AS shard, sum(rows) AS rows, sum(bytes_on_disk) AS bytes
  FROM system.parts WHERE active GROUP BY database, table, shard_num, replica`;
const WINDOWS = `
  SELECT database, table, shard_num AS shard, block_ids AS blockIds, "window" AS size,
    horizon_seconds AS horizonSeconds, duplicates, token_conflicts AS conflicts
  FROM system.deduplication`;
const REPLICATION = `
  SELECT shard_num AS shard, replica, max(is_readonly) AS isReadOnly, max(absolute_delay) AS delaySeconds,
    max(zookeeper_exception) AS problem
  FROM system.replicas GROUP BY shard_num, replica`;

/**
 * Keeps the state up to date, and returns a function that refreshes all of it now. What the gateway knows by itself is
 * asked often. What it must ask the nodes is asked seldom and apart, so that a node that hangs delays nothing else.
 *
 * @param {State} state
 * @param {() => void} onChange
 */
export function watch(state, onChange) {
  const often = { everyMs: 2000, patienceMs: 5000, onChange };
  const seldom = { everyMs: 10_000, patienceMs: 45_000, onChange };

  const refreshTables = poll(state.tables, seldom, (signal) => get(route(["tables"]), signal));
  const refreshNodes = poll(state.nodes, seldom, async (signal) =>
    state.cluster.value?.backEnd === "nodes"
      ? {
          replication: await select(REPLICATION, signal),
          holdings: await select(HOLDINGS, signal),
          windows: await select(WINDOWS, signal),
        }
      : undefined,
  );
  const refreshKafka = poll(state.kafka, often, (signal) => get(route(["kafka", "consumers"]), signal));
  const refreshCluster = poll(state.cluster, often, async (signal) => {
    const cluster = await get(route(["cluster"]), signal);
    if (JSON.stringify(cluster) !== JSON.stringify(state.cluster.value)) {
      state.cluster.value = cluster;
      refreshTables();
      refreshNodes();
    }
    return cluster;
  });
  const refreshOverview = poll(state.overview, often, async (signal) => {
    const known = state.overview.value?.samples ?? [];
    const overview = await get(route(["overview"], { after: String(known.at(-1)?.time ?? 0) }), signal);
    const isInSpan = (/** @type {Sample} */ { time }) => time >= overview.time - SPAN_MS && time <= overview.time;
    return { ...overview, samples: [...known, ...overview.samples].filter(isInSpan) };
  });

  return () => {
    for (const refresh of [refreshOverview, refreshCluster, refreshKafka, refreshTables, refreshNodes]) {
      refresh();
    }
  };
}
