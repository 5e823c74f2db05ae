/**
 * @import { Actions } from "../actions.js"
 * @import { Overview, Query, Reading } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { h } from "../dom.js";
import { count, duration } from "../format.js";
import { badge, button, grid, heading, hint, onGateway, outdated, pending, quiet, reason } from "./parts.js";

const TITLE = "Running queries";

/** Quicker ones would be gone before anybody could read them. */
const MIN_SECONDS = 1;

/** @type {Column[]} */
const COLUMNS = [
  { label: "User" },
  { label: "Query", kind: "wide" },
  { label: "Elapsed", kind: "numeric" },
  { label: "", kind: "wide" },
];

/**
 * @param {Reading<Query[]>} reading
 * @param {Overview} overview
 * @param {Actions} actions
 */
export function queriesView(reading, overview, actions) {
  if (!reading.value) {
    return [heading(TITLE, ""), pending(reading)];
  }
  const rows = reading.value
    .filter((query) => query.elapsed >= MIN_SECONDS)
    .map((query) => queryRow(query, overview, actions));
  if (rows.length === 0) {
    return [quiet(TITLE, "None has run for a second or more."), outdated(reading)];
  }
  const caption = `${count(rows.length, "query")} of a second or more, the longest first`;
  return [heading(TITLE, caption), grid(COLUMNS, rows), outdated(reading)];
}

/**
 * @param {Query} query
 * @param {Overview} overview
 * @param {Actions} actions
 * @returns {Row}
 */
function queryRow(query, overview, actions) {
  const control = query.cancelled
    ? badge({ label: "Stopping", tone: "warning" })
    : query.cancellable && button("Kill…", { ...actions.kill(query), class: "danger" });
  return {
    key: query.processId,
    cells: [
      [h("p", { class: "name" }, query.user), hint(query.address)],
      [reason(query.query), hint(query.queryId + onGateway(overview, query))],
      duration(query.elapsed),
      h("div", { class: "toolbar" }, control),
    ],
  };
}
