/**
 * @import { DedupWindow, Holding, State, Table, TableName } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { max, sum, tableKey } from "../collections.js";
import { isShort } from "../conditions.js";
import { h } from "../dom.js";
import { bytes, count, duration, list, nameOf, whole } from "../format.js";
import { badge, empty, grid, heading, hint, outdated, pending } from "./parts.js";

/** The largest age that a window can be given, which stands for no limit. */
const UNLIMITED_SECONDS = 2 ** 32 - 1;

/** @type {Column[]} */
const COLUMNS = [
  { label: "Table" },
  { label: "Rows on each shard", kind: "wide" },
  { label: "Rows", kind: "numeric" },
  { label: "Dedup horizon", kind: "numeric" },
  { label: "Duplicates", kind: "numeric" },
];

/** @param {State} state */
export function tablesView(state) {
  const tables = state.tables.value;
  if (!tables) {
    return [heading("Tables", ""), pending(state.tables)];
  }
  if (tables.length === 0) {
    return [heading("Tables", ""), empty("No tables yet. Create a local table, and a Distributed one over it.")];
  }
  const known = new Set(tables.map(tableKey));
  const rows = tables
    .filter(({ localTable }) => !localTable || !known.has(tableKey(localTable)))
    .map((table) => tableRow(state, table, tables));
  return [
    heading("Tables", "The dedup horizon is how late a producer's retry may come and still be caught"),
    grid(COLUMNS, rows),
    outdated(state.nodes),
  ];
}

/**
 * A Distributed table is named in the row of its local table.
 *
 * @param {State} state
 * @param {Table} table
 * @param {Table[]} tables
 * @returns {Row}
 */
function tableRow({ nodes, cluster }, table, tables) {
  const key = tableKey(table);
  const isOwn = (/** @type {TableName | null} */ other) => other !== null && tableKey(other) === key;
  const fronts = tables.filter((other) => isOwn(other.localTable)).map(nameOf);
  const name = [
    h("p", { class: "name" }, nameOf(table)),
    hint(table.engine),
    fronts.length > 0 && hint(`via ${list(fronts)}`),
  ];
  if (table.localTable) {
    return { key, cells: [name, badge({ label: "Its local table is missing", tone: "warning" })] };
  }
  if (!table.engine.endsWith("MergeTree")) {
    return { key, cells: [name, hint("Stores no rows itself")] };
  }
  if (!nodes.value || !cluster.value) {
    return { key, cells: [name, hint("Asking the nodes…")] };
  }
  const windows = nodes.value.windows.filter(isOwn);
  const holdings = nodes.value.holdings.filter(isOwn);
  const shares = cluster.value.shards.map(({ shard }) => shareOf(shard, holdings, windows));
  const total = (/** @type {"rows" | "bytes" | "duplicateRows" | "conflicts"} */ field) =>
    sum(shares, (share) => share[field]);
  const atLeast = shares.every((share) => share.hasAnswered) ? "" : "≥ ";
  return {
    key,
    cells: [
      name,
      bars(shares),
      [h("p", {}, atLeast + whole(total("rows"))), hint(atLeast + bytes(total("bytes")))],
      horizon(windows),
      [
        h("p", {}, atLeast + count(total("duplicateRows"), "row")),
        total("conflicts") > 0 && badge({ label: count(total("conflicts"), "token conflict"), tone: "warning" }),
      ],
    ],
  };
}

/**
 * What a shard has of a table, by its fullest replica. Any replica that answers has a window, if no parts.
 *
 * @param {number} shard
 * @param {Holding[]} holdings
 * @param {DedupWindow[]} windows
 */
function shareOf(shard, holdings, windows) {
  const held = holdings.filter((each) => each.shard === shard);
  const kept = windows.filter((each) => each.shard === shard);
  return {
    shard,
    hasAnswered: kept.length > 0,
    rows: max(held, (each) => each.rows),
    bytes: max(held, (each) => each.bytes),
    duplicateRows: max(kept, (each) => each.duplicateRows),
    conflicts: max(kept, (each) => each.conflicts),
  };
}

/** @param {ReturnType<typeof shareOf>[]} shares */
function bars(shares) {
  const most = max(shares, (share) => share.rows) || 1;
  const items = shares.map(({ shard, rows, hasAnswered }) =>
    h(
      "li",
      {},
      hint(`Shard ${shard}`),
      h("svg", { "aria-hidden": "true" }, h("rect", { width: `${(100 * rows) / most}%`, height: "100%" })),
      h("span", { class: hasAnswered ? "numeric" : "numeric hint" }, hasAnswered ? whole(rows) : "no answer"),
    ),
  );
  return h("ul", { class: "bars" }, items);
}

/** @param {DedupWindow[]} windows */
function horizon(windows) {
  const [shortest] = windows.toSorted((a, b) => a.horizonSeconds - b.horizonSeconds);
  if (!shortest) {
    return "–";
  }
  if (shortest.size === 0) {
    return [h("p", {}, "Off"), hint("retries are stored again")];
  }
  const label = shortest.horizonSeconds >= UNLIMITED_SECONDS ? "No time limit" : duration(shortest.horizonSeconds);
  const fullest = max(windows, (each) => each.blockIds);
  return [
    isShort(shortest) ? badge({ label, tone: "warning" }) : h("p", {}, label),
    // By default, a window outgrows its count to hold the last hour.
    hint(fullest > shortest.size ? count(fullest, "block") : `${whole(fullest)} of ${count(shortest.size, "block")}`),
  ];
}
