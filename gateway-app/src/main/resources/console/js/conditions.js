/**
 * Names the states of gateways, queues, replicas and windows, once for the verdict and the panels.
 *
 * @import { DedupWindow, Gateway, Overview, Queue, Replica, Shard, State, TableName, Tone } from "./types.js"
 * @typedef {{ label: string, tone: Tone }} Condition
 */
import { areReplicasHidden } from "./back-ends.js";
import { tableKey } from "./collections.js";
import { duration } from "./format.js";

const LATE_SECONDS = 30;
const SHORT_HORIZON_SECONDS = 60;

/** @type {Condition} */
export const STOPPED = { label: "Stopped", tone: "warning" };

/** The pieces that later ones pass. */
const setAside = (/** @type {Queue} */ queue) => queue.parkedFiles + queue.inDoubtFiles;

/** A queue's errors are the pieces that it has set aside and its failed sends. */
export const isFailing = (/** @type {Queue} */ queue) => queue.errorCount > setAside(queue) && !queue.isBlocked;

/** Those pieces count in a queue's age, so that with them the age says nothing of its pace. */
export const isLate = (/** @type {Queue} */ queue) =>
  queue.oldestAgeSeconds >= LATE_SECONDS && setAside(queue) === 0 && !queue.isBlocked;

/** The window is full, and so recent that an ordinary retry may come too late. */
export const isShort = (/** @type {DedupWindow} */ { size, blockIds, horizonSeconds }) =>
  size > 0 && blockIds >= size && horizonSeconds < SHORT_HORIZON_SECONDS;

/**
 * @param {Overview} overview
 * @param {TableName} table
 */
export const queuesOfTable = ({ queues }, { database, table }) =>
  queues.filter((queue) => queue.database === database && queue.table === table);

/**
 * On any gateway. A table has no queue before its first insert, and its queue may outlast it.
 *
 * @param {Overview} overview
 * @param {TableName} name
 */
export const isStopped = ({ tables, queues }, { database, table }) =>
  [tables, queues].some((all) => all.some((one) => one.isBlocked && one.database === database && one.table === table));

/**
 * Each table that has a queue or can get one, by name.
 *
 * @param {Overview} overview
 * @returns {TableName[]}
 */
export function queuedTables({ tables, queues }) {
  const byKey = new Map([...tables, ...queues].map((table) => [tableKey(table), table]));
  return [...byKey].sort(([a], [b]) => a.localeCompare(b, "en")).map(([, table]) => table);
}

/**
 * @param {Gateway} gateway
 * @returns {Condition}
 */
export function gatewayCondition({ error, troubles }) {
  if (error) {
    return { label: "No answer", tone: "critical" };
  }
  return troubles.some((trouble) => trouble.component === "inserts")
    ? { label: "Refuses inserts", tone: "critical" }
    : { label: "Up", tone: "good" };
}

/**
 * The worst that holds for any of the queues.
 *
 * @param {Queue[]} queues
 * @returns {Condition}
 */
export function queueCondition(queues) {
  if (queues.some(isFailing)) {
    return { label: "Retrying", tone: "critical" };
  }
  if (queues.some((queue) => queue.isBlocked)) {
    return STOPPED;
  }
  if (queues.some((queue) => queue.inDoubtFiles > 0)) {
    return { label: "In doubt", tone: "critical" };
  }
  if (queues.some((queue) => queue.parkedFiles > 0)) {
    return { label: "Refused", tone: "critical" };
  }
  if (queues.some((queue) => queue.brokenDataFiles > 0)) {
    return { label: "Damaged", tone: "critical" };
  }
  return queues.some(isLate) ? { label: "Behind", tone: "warning" } : { label: "Up to date", tone: "good" };
}

/**
 * @param {State} state
 * @param {Shard} shard
 * @param {Replica} replica
 * @returns {Condition & { problem?: string }}
 */
export function replicaCondition(state, { shard }, replica) {
  const report = state.nodes.value?.replication.find((each) => each.shard === shard && each.replica === replica.name);
  if (report?.isReadOnly && (replica.alive || areReplicasHidden(state))) {
    return { label: "Read-only", tone: "warning", problem: report.problem };
  }
  if (areReplicasHidden(state)) {
    return { label: "Unknown", tone: "neutral" };
  }
  if (!replica.alive) {
    return { label: "Down", tone: "critical" };
  }
  return report && report.delaySeconds >= LATE_SECONDS
    ? { label: `${duration(report.delaySeconds)} behind`, tone: "warning" }
    : { label: "Up", tone: "good" };
}

/**
 * @param {State} state
 * @param {Shard} shard
 * @returns {Condition & { label: "Down" | "Failing" | "Unknown" | "Degraded" | "Healthy" }}
 */
export function shardCondition(state, shard) {
  const isKnown = !areReplicasHidden(state);
  if (isKnown && !shard.replicas.some((replica) => replica.alive)) {
    return { label: "Down", tone: "critical" };
  }
  if (queuesOf(state, shard).some(isFailing)) {
    return { label: "Failing", tone: "critical" };
  }
  if (!isKnown) {
    return { label: "Unknown", tone: "neutral" };
  }
  return shard.replicas.every((replica) => replicaCondition(state, shard, replica).tone === "good")
    ? { label: "Healthy", tone: "good" }
    : { label: "Degraded", tone: "warning" };
}

/**
 * @param {State} state
 * @param {Shard} shard
 */
export const queuesOf = ({ overview }, { shard }) =>
  overview.value?.queues.filter((queue) => queue.shardNum === shard) ?? [];
