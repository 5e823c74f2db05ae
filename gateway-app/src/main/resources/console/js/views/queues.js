/**
 * @import { Actions } from "../actions.js"
 * @import { Overview, Queue } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { byTable, max, queueTotal, tableKey } from "../collections.js";
import { queueCondition } from "../conditions.js";
import { h } from "../dom.js";
import { bytes, duration, nameOf, whole } from "../format.js";
import { badge, button, empty, grid, heading } from "./parts.js";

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
 * A row for each table, and below it those of its destinations that are not up to date.
 *
 * @param {Overview} overview
 * @param {Actions} actions
 */
export function queuesView({ queues }, actions) {
  const rows = byTable(queues).flatMap((own) => [
    tableRow(own, actions),
    ...own.filter((queue) => queueCondition([queue]).tone !== "good").map(destinationRow),
  ]);
  return [
    heading("Queues", "Acknowledged rows on this gateway's disk, on their way to the shards"),
    rows.length === 0
      ? empty("None yet. They appear with the first insert into a Distributed table.")
      : grid(COLUMNS, rows),
  ];
}

/**
 * @param {[Queue, ...Queue[]]} queues
 * @param {Actions} actions
 * @returns {Row}
 */
function tableRow(queues, actions) {
  const [table] = queues;
  const name = nameOf(table);
  const control = (/** @type {string} */ label, /** @type {"flush" | "stop" | "start"} */ verb) =>
    button(label, {
      ...actions.ofQueue(verb, table),
      "aria-label": `${label} ${name}`,
      class: verb === "start" ? "primary" : undefined,
    });
  const controls = [control("Flush", "flush"), table.isBlocked ? control("Start", "start") : control("Stop", "stop")];
  return {
    key: tableKey(table),
    cells: [h("span", { class: "name" }, name), ...figures(queues), h("div", { class: "toolbar" }, controls)],
  };
}

/**
 * @param {Queue} queue
 * @returns {Row}
 */
function destinationRow(queue) {
  const destination = `Shard ${queue.shardNum}${queue.replica && `, ${queue.replica}`}`;
  return { key: tableKey(queue) + destination, kind: "detail", cells: [destination, ...figures([queue])] };
}

/** @param {Queue[]} queues */
function figures(queues) {
  const pieces = queueTotal(queues, (queue) => queue.dataFiles);
  return [
    badge(queueCondition(queues)),
    whole(pieces),
    bytes(queueTotal(queues, (queue) => queue.dataCompressedBytes)),
    pieces === 0 ? "–" : duration(max(queues, (queue) => queue.oldestAgeSeconds)),
  ];
}
