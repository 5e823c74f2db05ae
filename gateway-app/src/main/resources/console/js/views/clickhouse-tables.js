/**
 * @import { State, Table } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { tableKey } from "../collections.js";
import { h } from "../dom.js";
import { count, nameOf } from "../format.js";
import { badge, empty, grid, heading, hint, pending, reason } from "./parts.js";

const MAX_TABLES = 200;

/** @type {Column[]} */
const COLUMNS = [{ label: "Table" }, { label: "Inserts" }, { label: "", kind: "wide" }];

/**
 * ClickHouse's tables, and whether the gateway takes rows for each. What they hold is ClickHouse's to show.
 *
 * @param {State} state
 */
export function clickHouseTablesView({ tables, overview }) {
  if (!tables.value) {
    return [heading("Tables", ""), pending(tables)];
  }
  if (tables.value.length === 0) {
    return [heading("Tables", ""), empty("The delivery account sees no tables. Create one, or check its grants.")];
  }
  const queued = new Set(overview.value?.queues.map(tableKey));
  const rank = (/** @type {Table} */ table) => (queued.has(tableKey(table)) ? 0 : table.refusal ? 2 : 1);
  // A local table is named in the row of its Distributed one.
  const locals = new Set(tables.value.flatMap(({ localTable }) => (localTable ? [tableKey(localTable)] : [])));
  const all = tables.value.filter((table) => table.localTable || !locals.has(tableKey(table)));
  const shown = all.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_TABLES);
  const caption =
    shown.length < all.length
      ? `${shown.length} of ${count(all.length, "table")}. /api/v1/tables has them all`
      : "As ClickHouse has them";
  return [heading("Tables", caption), grid(COLUMNS, shown.map(tableRow))];
}

/**
 * @param {Table} table
 * @returns {Row}
 */
function tableRow(table) {
  const engine = table.localTable ? `${table.engine}, over ${nameOf(table.localTable)}` : table.engine;
  return {
    key: tableKey(table),
    cells: [
      [h("p", { class: "name" }, nameOf(table)), hint(engine)],
      badge(table.refusal ? { label: "Refused", tone: "warning" } : { label: "Accepted", tone: "good" }),
      !!table.refusal && reason(table.refusal),
    ],
  };
}
