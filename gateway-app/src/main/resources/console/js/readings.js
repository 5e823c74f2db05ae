/** @import { Cluster, Overview, Piece, Sample, SkippedEntry, State } from "./types.js" */
import { Drilldown, PAGE_SIZE } from "./drilldown.js";
import { get, route, select } from "./gateway.js";
import { poll } from "./poll.js";
import { SPAN_MS } from "./samples.js";

const HOLDINGS = `
  SELECT database, table, shard_num AS shard, sum(rows) AS rows, sum(bytes_on_disk) AS bytes
  FROM system.parts WHERE active GROUP BY database, table, shard_num, replica`;
const WINDOWS = `
  SELECT database, table, shard_num AS shard, block_ids AS blockIds, "window" AS size,
    horizon_seconds AS horizonSeconds, duplicate_rows AS duplicateRows, token_conflicts AS conflicts
  FROM system.deduplication`;
const REPLICATION = `
  SELECT shard_num AS shard, replica, max(is_readonly) AS isReadOnly, max(absolute_delay) AS delaySeconds,
    max(zookeeper_exception) AS problem
  FROM system.replicas GROUP BY shard_num, replica`;

/** The latest sums may still lack a gateway's sample, so they are asked for again. */
const UNSETTLED_MS = 20_000;

/** Behind a load balancer, the view of a gateway that is in touch with the cluster counts for this long. */
const SOUND_VIEW_MS = 10_000;

/**
 * Keeps the state up to date. What the gateways know by themselves is asked often. What they must ask the nodes is asked
 * seldom and apart, so that a node that hangs delays nothing else.
 *
 * @param {State} state
 * @param {() => void} onChange
 */
export function watch(state, onChange) {
  const often = { everyMs: 2000, patienceMs: 8000, onChange };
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
  const askCluster = steadyClusterView(state);
  const pieces = new Drilldown(often, pageOfPieces);
  const skipped = new Drilldown(often, pageOfSkipped);
  const refreshers = [
    poll(state.overview, often, (signal) => askOverview(state.overview.value?.samples ?? [], signal)),
    poll(state.cluster, often, async (signal) => {
      const cluster = await askCluster(signal);
      if (JSON.stringify(cluster) !== JSON.stringify(state.cluster.value)) {
        state.cluster.value = cluster;
        refreshTables();
        refreshNodes();
      }
      return cluster;
    }),
    poll(state.failures, often, async (signal) => (await get(route(["failures"]), signal)).failures),
    poll(state.queries, often, async (signal) => (await get(route(["queries"]), signal)).queries),
    poll(state.skipped, often, async (signal) => (await get(route(["skipped", "tables"]), signal)).tables),
    refreshTables,
    refreshNodes,
    pieces.refresh,
    skipped.refresh,
  ];

  function refresh() {
    for (const each of refreshers) {
      each();
    }
  }
  return { pieces, skipped, refresh };
}

/**
 * @param {Sample[]} known
 * @param {AbortSignal} signal
 * @returns {Promise<Overview>}
 */
async function askOverview(known, signal) {
  const after = Math.max(0, (known.at(-1)?.time ?? 0) - UNSETTLED_MS);
  const overview = await get(route(["overview"], { after: String(after) }), signal);
  const settled = known.filter(({ time }) => time <= after && time >= overview.time - SPAN_MS && time <= overview.time);
  return { ...overview, samples: [...settled, ...overview.samples] };
}

/**
 * One gateway may have lost touch with the cluster while the others have not. The page must not flip between their views.
 *
 * @param {State} state
 */
function steadyClusterView(state) {
  let soundAt = 0;
  return async (/** @type {AbortSignal} */ signal) => {
    /** @type {Cluster} */
    const cluster = await get(route(["cluster"]), signal);
    if (!cluster.outage) {
      soundAt = Date.now();
      return cluster;
    }
    const answering = state.overview.value?.gateways.filter((gateway) => !gateway.error) ?? [];
    return (answering.length > 1 && Date.now() - soundAt < SOUND_VIEW_MS && state.cluster.value) || cluster;
  };
}

/**
 * @param {string} group
 * @param {string | undefined} start
 * @param {AbortSignal} signal
 * @returns {Promise<import("./drilldown.js").Page<Piece>>}
 */
async function pageOfPieces(group, start, signal) {
  const parameters = { group, offset: start ?? "0", limit: String(PAGE_SIZE + 1), skipUnavailable: "true" };
  const pieces = await get(route(["parked"], parameters), signal);
  const next = pieces.length > PAGE_SIZE ? String(Number(parameters.offset) + PAGE_SIZE) : undefined;
  return { items: pieces.slice(0, PAGE_SIZE), next };
}

/**
 * @param {string} key of a table
 * @param {string | undefined} start
 * @param {AbortSignal} signal
 * @returns {Promise<import("./drilldown.js").Page<SkippedEntry>>}
 */
async function pageOfSkipped(key, start, signal) {
  const [database, table] = JSON.parse(key);
  const parameters = { database, table, limit: String(PAGE_SIZE), ...(start && { after: start }) };
  const { entries, next } = await get(route(["skipped"], parameters), signal);
  return { items: entries, next: next ?? undefined };
}
