/**
 * What is wrong with a table's rows.
 *
 * @import { Finding } from "../findings.js"
 * @import { Overview, State, TableName } from "../types.js"
 */
import { byTable, distinct, queueTotal, sum } from "../collections.js";
import { isShort, isStopped, queuesOfTable } from "../conditions.js";
import { count, duration, list, nameOf } from "../format.js";
import { MINUTE_MS, recent } from "../samples.js";
import { backlog, problemsOf } from "./phrases.js";

/**
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
export function* ofDoubt({ inDoubt, parkedGroups }) {
  const groups = parkedGroups.filter((group) => group.state === "in_doubt");
  if (inDoubt.pieces > 0) {
    const tables = distinct(groups.map(nameOf));
    yield {
      tone: "critical",
      title: `ClickHouse may or may not have ${count(inDoubt.rows, "row")} of ${list(tables)}`,
      advice: "They are kept on disk, and later rows pass them. Look for them on the shard, then decide.",
      reason: groups[0]?.reason,
      section: "in-doubt",
    };
  }
}

/**
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
export function* ofParked({ parked, parkedGroups }) {
  const groups = parkedGroups.filter((group) => group.state === "parked");
  if (parked.pieces > 0) {
    const tables = distinct(groups.map(nameOf));
    yield {
      tone: "critical",
      title: `Shards refused ${count(parked.rows, "row")} of ${list(tables)}`,
      advice: "They are parked on disk, and later rows pass them. Mend the cause, then replay them.",
      reason: groups.length === 1 ? groups[0]?.reason : undefined,
      section: "parked",
    };
  }
}

/**
 * @param {Overview} overview
 * @param {TableName} name
 * @returns {Generator<Finding>}
 */
export function* ofQueues(overview, name) {
  const queues = queuesOfTable(overview, name);
  const table = nameOf(name);
  const damaged = queues.filter((queue) => queue.brokenDataFiles > 0);
  if (damaged.length > 0) {
    const records = queueTotal(damaged, (queue) => queue.brokenDataFiles);
    yield {
      tone: "critical",
      title: `The queue of ${table} had ${count(records, "damaged record")}`,
      advice: "Their rows were not sent. Check the disk, have the producers send them again, and then clear out:",
      reason: distinct(damaged.map((queue) => `${queue.dataPath}/broken on ${queue.gateway}`)).join("\n"),
    };
  }
  if (isStopped(overview, name)) {
    yield {
      tone: queues.some((queue) => queue.dataFiles > 0) ? "critical" : "warning",
      title: `Sends of ${table} are stopped`,
      advice: `${backlog(queues)} Start them again when you are ready.`,
      section: "queues",
    };
  }
}

/**
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
export function* ofKafka({ consumers, troubles }) {
  const reason = problemsOf(troubles.filter((trouble) => trouble.component === "kafka")).join("\n") || undefined;
  const paused = new Set(consumers.filter((consumer) => consumer.isPaused).map((consumer) => consumer.topic));
  if (paused.size > 0) {
    const advice = "The records wait in Kafka, as long as it retains them. Reading resumes once the cause is mended.";
    yield { tone: "critical", title: `Reading of ${list([...paused])} is paused`, advice, reason, section: "kafka" };
  } else if (reason) {
    const advice = "Records that were passed over are reported for an hour.";
    yield { tone: "warning", title: "A Kafka source reports a problem", advice, reason, section: "kafka" };
  }
}

/**
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
export function* ofInserts(overview) {
  const failed = sum(recent(overview, MINUTE_MS), (sample) => sample.failedInserts);
  if (failed > 0) {
    yield {
      tone: "warning",
      title: `${count(failed, "insert")} failed in the last minute`,
      advice:
        "Each producer was told why. It should retry after status 429 or 503, and must mend its request after another 4xx.",
      section: "failures",
    };
  }
}

/**
 * @param {State} state
 * @returns {Generator<Finding>}
 */
export function* ofSkipped({ skipped }) {
  const full = skipped.value?.filter((table) => table.notKeptRows > 0) ?? [];
  const rows = sum(full, (table) => table.notKeptRows);
  if (rows > 0) {
    yield {
      tone: "warning",
      title: `There was no room to keep ${count(rows, "skipped row")} of ${list(full.map(nameOf))}`,
      advice: "Mend the producer, and download or discard the rows that were kept.",
      section: "skipped",
    };
  }
}

/**
 * @param {State} state
 * @returns {Generator<Finding>}
 */
export function* ofWindows({ nodes }) {
  for (const windows of byTable(nodes.value?.windows.filter(isShort) ?? [])) {
    const horizon = Math.min(...windows.map((each) => each.horizonSeconds));
    yield {
      tone: "warning",
      title: `The dedup window of ${nameOf(windows[0])} reaches back only ${duration(horizon)}`,
      advice:
        "A producer's retry that comes later is stored again. Send fewer, larger inserts, " +
        "or raise the table's replicated_deduplication_window (non_replicated_… for a plain table).",
    };
  }
}
