/**
 * @import { Actions } from "../actions.js"
 * @import { Drilldown } from "../drilldown.js"
 * @import { Overview, Reading, SkippedEntry, SkippedTable } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { sum, tableKey } from "../collections.js";
import { h } from "../dom.js";
import { age, count, nameOf, whole } from "../format.js";
import { memberRows, openButton } from "./drilldown.js";
import { button, grid, heading, hint, outdated, pending, quiet, reason } from "./parts.js";

const TITLE = "Skipped rows";

/** @type {Column[]} */
const COLUMNS = [
  { label: "Table" },
  { label: "Reason", kind: "wide" },
  { label: "Rows", kind: "numeric" },
  { label: "Last", kind: "numeric" },
  { label: "", kind: "wide" },
];

/**
 * A row for each table, which opens to the inserts that had bad rows.
 *
 * @param {Reading<SkippedTable[]>} reading
 * @param {Overview} overview
 * @param {Drilldown<SkippedEntry>} entries
 * @param {Actions} actions
 */
export function skippedView(reading, { time }, entries, actions) {
  const tables = reading.value;
  if (!tables) {
    return [heading(TITLE, ""), pending(reading)];
  }
  if (tables.length === 0) {
    return [quiet(TITLE, "None. Bad rows that an insert's settings let it skip are kept here."), outdated(reading)];
  }
  const rows = tables.flatMap((table) => [
    tableRow(table, time, entries, actions),
    ...memberRows(entries, { key: tableKey(table), size: table.entries }, (entry) => entryRow(entry, time, actions)),
  ]);
  const total = sum(tables, (table) => table.rows);
  return [heading(TITLE, `${count(total, "bad row")} that inserts left out`), grid(COLUMNS, rows), outdated(reading)];
}

/**
 * @param {SkippedTable} table
 * @param {number} now
 * @param {Drilldown<SkippedEntry>} entries
 * @param {Actions} actions
 * @returns {Row}
 */
function tableRow(table, now, entries, actions) {
  return {
    key: tableKey(table),
    cells: [
      [h("p", { class: "name" }, nameOf(table)), hint(count(table.entries, "insert"))],
      reason(table.reason),
      rowCount(table.rows, table.notKeptRows),
      `${age(table.newestAt, now)} ago`,
      h(
        "div",
        { class: "toolbar" },
        openButton(entries, tableKey(table), "inserts"),
        button("Discard all…", { ...actions.discardSkippedOf(table), class: "danger" }),
      ),
    ],
  };
}

/**
 * @param {SkippedEntry} entry
 * @param {number} now
 * @param {Actions} actions
 * @returns {Row}
 */
function entryRow(entry, now, actions) {
  return {
    key: entry.id,
    kind: "detail",
    cells: [
      `${entry.format} from ${entry.user}`,
      reason(entry.reason),
      rowCount(entry.rows, entry.rows - entry.keptRows),
      `${age(entry.skippedAt, now)} ago`,
      h(
        "div",
        { class: "toolbar" },
        button("Show rows", actions.inspectSkipped(entry)),
        button("Discard…", { ...actions.discardSkipped(entry), class: "danger" }),
      ),
    ],
  };
}

/**
 * @param {number} rows
 * @param {number} notKept
 */
const rowCount = (rows, notKept) => [h("p", {}, whole(rows)), notKept > 0 && hint(`${whole(notKept)} not kept`)];
