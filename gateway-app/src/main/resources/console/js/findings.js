/**
 * What is wrong, where, and what to do about it.
 *
 * @import { Overview, Queue, Replica, Shard, State } from "./types.js"
 * @typedef {object} Finding
 * @property {"critical" | "warning"} tone critical if rows cannot get where they belong
 * @property {string} title
 * @property {string} advice
 * @property {string} [reason] in the words of whatever failed
 * @property {string} [section] the panel that has the details and the buttons
 */
import { areReplicasHidden, backEndOf } from "./back-ends.js";
import { byTable, max, queueTotal, sum } from "./collections.js";
import { isFailing, isLate, isShort, queuesOf, replicaCondition, shardCondition } from "./conditions.js";
import { bytes, count, duration, list, nameOf } from "./format.js";
import { MINUTE_MS, recent } from "./samples.js";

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
    ...ofHealth(state, overview),
    ...shards.flatMap((shard) => [...ofDelivery(state, shard), ...ofReplicas(state, shard)]),
    ...ofDoubt(overview),
    ...ofParked(overview),
    ...byTable(overview.queues).flatMap((queues) => [...ofQueues(queues)]),
    ...ofKafka(state, overview),
    ...ofInserts(overview),
    ...ofWindows(state),
  ];
  return ["critical", "warning"].flatMap((tone) => all.filter((finding) => finding.tone === tone));
}

/**
 * @param {State} state
 * @returns {Generator<Finding>}
 */
function* ofOutage(state) {
  const { cluster, overview } = state;
  if (cluster.value?.outage) {
    yield {
      tone: overview.value?.queues.some(isFailing) ? "critical" : "warning",
      title: backEndOf(state).outageTitle,
      advice: backEndOf(state).outageAdvice,
      reason: cluster.value.outage,
    };
  }
}

/**
 * @param {State} state
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
function* ofHealth(state, { troubles }) {
  // About these components, other findings say more than their own words do.
  const cluster = state.cluster.value;
  const isAnyDown = cluster?.shards.some((shard) => shard.replicas.some((replica) => !replica.alive));
  const explained = ["kafka", "queues", (!cluster || cluster.outage || isAnyDown) && backEndOf(state).component];
  for (const { component, isDown, problems } of troubles.filter((each) => !explained.includes(each.component))) {
    const reason = problems.join("\n");
    if (component === "inserts") {
      const advice = "Send producers to another gateway until the cause is mended.";
      yield { tone: "critical", title: "This gateway refuses inserts", advice, reason };
    } else {
      const title = `The health check “${component}” reports a problem`;
      yield { tone: isDown ? "critical" : "warning", title, advice: "The gateway's log has more.", reason };
    }
  }
}

/**
 * @param {State} state
 * @param {Shard} shard
 * @returns {Generator<Finding>}
 */
function* ofDelivery(state, shard) {
  const queues = queuesOf(state, shard);
  const failing = queues.filter(isFailing);
  const reason = failing[0]?.lastException;
  const { label } = shardCondition(state, shard);
  if (label === "Down") {
    const remedy =
      shard.replicas.length === 0
        ? backEndOf(state).emptyShardRemedy(shard)
        : `Start ${shard.replicas.map((replica) => replica.name).join(" or ")}`;
    const advice = `${backlog(queues)} ${remedy}, and the queue drains by itself.`;
    yield {
      tone: "critical",
      title: `Shard ${shard.shard} is down`,
      advice,
      reason: reason ?? silenceOf(state, shard.replicas),
    };
  } else if (label === "Failing") {
    const advice = `${backlog(failing)} The gateway keeps trying, so the queue drains once the cause is mended.`;
    yield { tone: "critical", title: `Sends to shard ${shard.shard} fail`, advice, reason };
  } else if (queues.some(isLate)) {
    const advice = `${backlog(queues.filter(isLate))} If the backlog is not falling, check its servers' disks and load.`;
    yield { tone: "warning", title: `Shard ${shard.shard} is behind`, advice };
  }
}

/**
 * @param {State} state
 * @param {Shard} shard
 * @returns {Generator<Finding>}
 */
function* ofReplicas(state, shard) {
  if (areReplicasHidden(state) || !shard.replicas.some((replica) => replica.alive)) {
    return;
  }
  for (const replica of shard.replicas) {
    const { label, tone, problem } = replicaCondition(state, shard, replica);
    if (tone !== "good") {
      yield {
        tone: "warning",
        title: `Replica ${replica.name} of shard ${shard.shard} is ${label.toLowerCase()}`,
        advice: replica.alive
          ? "Check that it can reach ZooKeeper and its peers. Its /actuator/health says more."
          : backEndOf(state).downReplicaAdvice,
        reason: problem ?? silenceOf(state, [replica]),
      };
    }
  }
}

/**
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
function* ofDoubt({ inDoubt }) {
  if (inDoubt.pieces > 0) {
    const tables = byTable(inDoubt.oldest).map(([batch]) => nameOf(batch));
    yield {
      tone: "critical",
      title: `ClickHouse may or may not have ${count(inDoubt.rows, "row")} of ${list(tables)}`,
      advice:
        "They are kept on this gateway's disk, and later rows pass them. Look for them on the shard, then decide.",
      reason: inDoubt.oldest[0]?.reason,
      section: "in-doubt",
    };
  }
}

/**
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
function* ofParked({ parked, queues }) {
  if (parked.pieces > 0) {
    const tables = byTable(queues.filter((queue) => queue.parkedFiles > 0)).map(([queue]) => nameOf(queue));
    yield {
      tone: "critical",
      title: `Shards refused ${count(parked.rows, "row")} of ${list(tables)}`,
      advice: "They are parked on this gateway's disk, and later rows pass them. Mend the cause, then replay them.",
      reason: parked.oldest[0]?.reason,
      section: "parked",
    };
  }
}

/**
 * @param {[Queue, ...Queue[]]} queues of one table
 * @returns {Generator<Finding>}
 */
function* ofQueues(queues) {
  const table = nameOf(queues[0]);
  const damaged = queues.filter((queue) => queue.brokenDataFiles > 0);
  if (damaged.length > 0) {
    const records = queueTotal(damaged, (queue) => queue.brokenDataFiles);
    yield {
      tone: "critical",
      title: `The queue of ${table} had ${count(records, "damaged record")}`,
      advice: "Their rows were not sent. Check the disk, have the producers send them again, and then clear out:",
      reason: [...new Set(damaged.map((queue) => `${queue.dataPath}/broken`))].join("\n"),
    };
  }
  if (queues[0].isBlocked) {
    yield {
      tone: queues.some((queue) => queue.dataFiles > 0) ? "critical" : "warning",
      title: `Sends of ${table} are stopped`,
      advice: `${backlog(queues)} Start them again when you are ready.`,
      section: "queues",
    };
  }
}

/**
 * @param {State} state
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
function* ofKafka({ kafka }, { troubles }) {
  const reason = troubles.find((trouble) => trouble.component === "kafka")?.problems.join("\n");
  const paused = new Set(kafka.value?.filter((consumer) => consumer.isPaused).map((consumer) => consumer.topic));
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
function* ofInserts(overview) {
  const failed = sum(recent(overview, MINUTE_MS), (sample) => sample.failedInserts);
  if (failed > 0) {
    yield {
      tone: "warning",
      title: `${count(failed, "insert")} failed in the last minute`,
      advice: "Each producer was told why. It should retry after status 503, and must mend its request after a 4xx.",
    };
  }
}

/**
 * @param {State} state
 * @returns {Generator<Finding>}
 */
function* ofWindows({ nodes }) {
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

/**
 * Why ClickHouse servers count as down, which may be a wrong password as well as a dead process.
 *
 * @param {State} state
 * @param {Replica[]} replicas
 */
function silenceOf({ overview }, replicas) {
  const problems = overview.value?.troubles.find((trouble) => trouble.component === "clickHouse")?.problems ?? [];
  const own = problems.filter((problem) => replicas.some(({ url, name }) => problem.includes(url || name)));
  return own.join("\n") || undefined;
}

/** @param {Queue[]} queues */
function backlog(queues) {
  const pieces = queueTotal(queues, (queue) => queue.dataFiles);
  if (pieces === 0) {
    return "New rows will wait on this gateway's disk.";
  }
  const size = bytes(queueTotal(queues, (queue) => queue.dataCompressedBytes));
  const age = duration(max(queues, (queue) => queue.oldestAgeSeconds));
  return `This gateway's disk holds ${count(pieces, "piece")} (${size}), queued for up to ${age}.`;
}
