/**
 * What is wrong with ZooKeeper, a gateway, a shard or a replica.
 *
 * @import { Finding } from "../findings.js"
 * @import { Overview, Replica, Shard, State } from "../types.js"
 */
import { areReplicasHidden, backEndOf } from "../back-ends.js";
import { groupBy } from "../collections.js";
import { isFailing, isLate, queuesOf, replicaCondition, shardCondition } from "../conditions.js";
import { list } from "../format.js";
import { backlog, problemsOf } from "./phrases.js";

/**
 * @param {State} state
 * @returns {Generator<Finding>}
 */
export function* ofOutage(state) {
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
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
export function* ofGateways({ gateways }) {
  for (const { name, error } of gateways) {
    if (error) {
      const advice =
        "Rows that it has queued may be waiting on its disk, and this page lacks its figures. Bring it back.";
      yield { tone: "warning", title: `Gateway ${name} does not answer`, advice, reason: error, section: "gateways" };
    }
  }
}

/**
 * @param {State} state
 * @param {Overview} overview
 * @returns {Generator<Finding>}
 */
export function* ofHealth(state, { troubles }) {
  // About these components, other findings say more than their own words do.
  const cluster = state.cluster.value;
  const isAnyDown = cluster?.shards.some((shard) => shard.replicas.some((replica) => !replica.alive));
  const explained = ["kafka", "queues", (!cluster || cluster.outage || isAnyDown) && backEndOf(state).component];
  const unexplained = troubles.filter((each) => !explained.includes(each.component));
  for (const reports of groupBy(unexplained, (each) => each.component)) {
    const [{ component }] = reports;
    const isDown = reports.some((each) => each.isDown);
    const where = list(reports.map((each) => each.gateway).sort());
    const reason = problemsOf(reports).join("\n");
    if (component === "inserts") {
      const advice = "Send producers to another gateway until the cause is mended.";
      yield { tone: "critical", title: `Inserts are refused by ${where}`, advice, reason };
    } else {
      const title = `The health check “${component}” reports a problem on ${where}`;
      yield { tone: isDown ? "critical" : "warning", title, advice: "The gateway's log has more.", reason };
    }
  }
}

/**
 * @param {State} state
 * @param {Shard} shard
 * @returns {Generator<Finding>}
 */
export function* ofDelivery(state, shard) {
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
    const advice = `${backlog(failing)} Sends are tried again, so the queue drains once the cause is mended.`;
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
export function* ofReplicas(state, shard) {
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
 * Why ClickHouse servers count as down, which may be a wrong password as well as a dead process.
 *
 * @param {State} state
 * @param {Replica[]} replicas
 */
function silenceOf({ overview }, replicas) {
  const problems = problemsOf(overview.value?.troubles.filter((trouble) => trouble.component === "clickHouse") ?? []);
  const own = problems.filter((problem) => replicas.some(({ url, name }) => problem.includes(url || name)));
  return own.join("\n") || undefined;
}
