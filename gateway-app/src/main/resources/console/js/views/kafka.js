/**
 * @import { Consumer, Overview } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { groupBy, sum, tableKey } from "../collections.js";
import { h } from "../dom.js";
import { nameOf, whole } from "../format.js";
import { badge, grid, heading, hint, onGateway, quiet } from "./parts.js";

const TITLE = "Kafka sources";

/** @type {Column[]} */
const COLUMNS = [
  { label: "Topic" },
  { label: "State" },
  { label: "Partitions", kind: "numeric" },
  { label: "Lag", kind: "numeric" },
  { label: "Rows", kind: "numeric" },
  { label: "Dead letters", kind: "numeric" },
];

/**
 * A row for each topic of each source, and below it its paused partitions.
 *
 * @param {Overview} overview
 */
export function kafkaView(overview) {
  if (overview.consumers.length === 0) {
    const property = h("code", {}, "shardgate.kafka.sources");
    return quiet(TITLE, "None. To read a topic into a table, set ", property, ".");
  }
  const rows = groupBy(overview.consumers, topicKey).flatMap((consumers) => [
    topicRow(consumers),
    ...consumers
      .filter((consumer) => isPartition(consumer) && consumer.isPaused)
      .map((consumer) => partitionRow(consumer, overview)),
  ]);
  return [heading(TITLE, "Counted since the gateways started"), grid(COLUMNS, rows)];
}

const topicKey = (/** @type {Consumer} */ consumer) => `${consumer.topic} ${tableKey(consumer)} ${consumer.groupId}`;

/** A topic of which a gateway reads no partition is listed as partition -1. */
const isPartition = (/** @type {Consumer} */ consumer) => consumer.partitionId >= 0;

/**
 * @param {[Consumer, ...Consumer[]]} consumers
 * @returns {Row}
 */
function topicRow(consumers) {
  const [first] = consumers;
  const name = [h("p", { class: "name" }, first.topic), hint(`into ${nameOf(first)}, as group ${first.groupId}`)];
  const partitions = whole(consumers.filter(isPartition).length);
  return {
    key: topicKey(first),
    cells: [name, badge(consumerCondition(consumers)), partitions, ...figures(consumers)],
  };
}

/**
 * @param {Consumer} consumer
 * @param {Overview} overview
 * @returns {Row}
 */
function partitionRow(consumer, overview) {
  const name = `Partition ${consumer.partitionId}${onGateway(overview, consumer)}`;
  const cells = [name, badge(consumerCondition([consumer])), undefined, ...figures([consumer])];
  return { key: topicKey(consumer) + name, kind: "detail", cells };
}

/**
 * @param {Consumer[]} consumers
 * @returns {import("../conditions.js").Condition}
 */
function consumerCondition(consumers) {
  if (consumers.some((consumer) => consumer.isPaused)) {
    return { label: "Paused", tone: "critical" };
  }
  return consumers.some(isPartition) ? { label: "Reading", tone: "good" } : { label: "Standing by", tone: "neutral" };
}

/** @param {Consumer[]} consumers */
function figures(consumers) {
  const fields = /** @type {const} */ (["lag", "rows", "deadLetters"]);
  return fields.map((field) => whole(sum(consumers, (consumer) => consumer[field])));
}
