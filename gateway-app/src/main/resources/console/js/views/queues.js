/**
 * @import { Actions } from "../actions.js"
 * @import { Overview, Queue, TableName } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { max, queueTotal, tableKey } from "../collections.js";
import { isFailing, isLate, isStopped, queueCondition, queuedTables, queuesOfTable, STOPPED } from "../conditions.js";
import { h } from "../dom.js";
import { bytes, duration, nameOf, whole } from "../format.js";
import { badge, button, destinationOf, grid, heading, onGateway, quiet } from "./parts.js";

/** @type {Column[]} */
const COLUMNS = [
  { label: "Table" },
  { label: "State" },
  { label: "Pieces", kind: "numeric" },
  { label: "Size", kind: "numeric" },
  { label: "Oldest", kind: "numeric" },
  { label: "", kind: "wide" },
];

/**
 * A row for each table, and below it those of its destinations that are in trouble.
 *
 * @param {Overview} overview
 * @param {Actions} actions
 */
export function queuesView(overview, actions) {
  const rows = queuedTables(overview).flatMap((table) => [
    tableRow(table, overview, actions),
    ...queuesOfTable(overview, table)
      .filter(isWorthARow)
      .sort((a, b) => a.shardNum - b.shardNum || a.gateway.localeCompare(b.gateway))
      .map((queue) => destinationRow(queue, overview)),
  ]);
  return rows.length === 0
    ? quiet("Queues", "None. Each Distributed table has one.")
    : [heading("Queues", "Acknowledged rows on the gateways' disks, on their way to the shards"), grid(COLUMNS, rows)];
}

/** A stop holds for the whole table, and pieces that are parked or in doubt have panels of their own. */
const isWorthARow = (/** @type {Queue} */ queue) => isFailing(queue) || isLate(queue) || queue.brokenDataFiles > 0;

/**
 * @param {TableName} table
 * @param {Overview} overview
 * @param {Actions} actions
 * @returns {Row}
 */
function tableRow(table, overview, actions) {
  const queues = queuesOfTable(overview, table);
  const stopped = isStopped(overview, table);
  const name = nameOf(table);
  const control = (/** @type {string} */ label, /** @type {"flush" | "stop" | "start"} */ verb) =>
    button(label, {
      ...actions.ofQueue(verb, table),
      "aria-label": `${label} ${name}`,
      class: verb === "start" ? "primary" : undefined,
    });
  const controls = [control("Flush", "flush"), stopped ? control("Start", "start") : control("Stop", "stop")];
  return {
    key: tableKey(table),
    cells: [
      h("span", { class: "name" }, name),
      badge(stopped ? STOPPED : queueCondition(queues)),
      ...figures(queues),
      h("div", { class: "toolbar" }, controls),
    ],
  };
}

/**
 * @param {Queue} queue
 * @param {Overview} overview
 * @returns {Row}
 */
function destinationRow(queue, overview) {
  const destination = destinationOf(queue.shardNum, queue.replica) + onGateway(overview, queue);
  const cells = [destination, badge(queueCondition([queue])), ...figures([queue])];
  return { key: tableKey(queue) + destination + queue.dataPath, kind: "detail", cells };
}

/** @param {Queue[]} queues */
function figures(queues) {
  const pieces = queueTotal(queues, (queue) => queue.dataFiles);
  return [
    whole(pieces),
    bytes(queueTotal(queues, (queue) => queue.dataCompressedBytes)),
    pieces === 0 ? "–" : duration(max(queues, (queue) => queue.oldestAgeSeconds)),
  ];
}
