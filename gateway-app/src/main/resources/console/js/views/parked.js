/**
 * @import { Actions } from "../actions.js"
 * @import { Drilldown } from "../drilldown.js"
 * @import { Overview, ParkedGroup, Piece } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { h } from "../dom.js";
import { age, count, nameOf, whole } from "../format.js";
import { memberRows, openButton } from "./drilldown.js";
import { button, destinationOf, grid, heading, hint, onGateway, quiet, reason } from "./parts.js";

const TITLE = "Parked pieces";

/** @type {Column[]} */
const COLUMNS = [
  { label: "Table" },
  { label: "Reason", kind: "wide" },
  { label: "Rows", kind: "numeric" },
  { label: "Age", kind: "numeric" },
  { label: "", kind: "wide" },
];

/**
 * A row for each table and reason, which opens to its pieces.
 *
 * @param {Overview} overview
 * @param {Drilldown<Piece>} pieces
 * @param {Actions} actions
 */
export function parkedView(overview, pieces, actions) {
  const { parked } = overview;
  if (parked.pieces === 0) {
    return quiet(TITLE, "None. Rows that a shard refuses are kept here, with the reason.");
  }
  const caption = `${count(parked.rows, "row")} in ${count(parked.pieces, "piece")}, by table and reason`;
  return [
    heading(TITLE, caption, button("Replay all", { ...actions.replay(), class: "primary" })),
    groupsView("parked", overview, pieces, actions),
  ];
}

/**
 * Only ClickHouse can leave a batch in doubt, and the panel is there only while it has.
 *
 * @param {Overview} overview
 * @param {Drilldown<Piece>} batches
 * @param {Actions} actions
 */
export function inDoubtView(overview, batches, actions) {
  const { pieces, rows } = overview.inDoubt;
  const caption = `${count(rows, "row")} that ClickHouse may have stored. Nothing is sent or dropped unasked`;
  return pieces > 0 && [heading("In doubt", caption), groupsView("in_doubt", overview, batches, actions)];
}

/**
 * @param {Piece["state"]} state
 * @param {Overview} overview
 * @param {Drilldown<Piece>} pieces
 * @param {Actions} actions
 */
function groupsView(state, overview, pieces, actions) {
  const rows = overview.parkedGroups
    .filter((group) => group.state === state)
    .flatMap((group) => [
      groupRow(group, overview.time, pieces, actions),
      ...memberRows(pieces, { key: group.key, size: group.pieces }, (piece) =>
        pieceRow(piece, group, overview, actions),
      ),
    ]);
  return grid(COLUMNS, rows);
}

/**
 * Each batch in doubt needs a decision of its own, so those are not discarded together.
 *
 * @param {ParkedGroup} group
 * @param {number} now
 * @param {Drilldown<Piece>} pieces
 * @param {Actions} actions
 * @returns {Row}
 */
function groupRow(group, now, pieces, actions) {
  const isParked = group.state === "parked";
  return {
    key: group.key,
    cells: [
      [h("p", { class: "name" }, nameOf(group)), hint(count(group.pieces, isParked ? "piece" : "batch"))],
      reason(`Code ${group.code}: ${group.reason}`),
      whole(group.rows),
      age(group.oldestQueuedAt, now),
      h(
        "div",
        { class: "toolbar" },
        openButton(pieces, group.key, isParked ? "pieces" : "batches"),
        isParked && button("Discard all…", { ...actions.discardGroup(group), class: "danger" }),
      ),
    ],
  };
}

/**
 * @param {Piece} piece
 * @param {ParkedGroup} group
 * @param {Overview} overview
 * @param {Actions} actions
 * @returns {Row}
 */
function pieceRow(piece, group, overview, actions) {
  return {
    key: `${piece.id} ${piece.replica}`,
    kind: "detail",
    cells: [
      destinationOf(piece.shard, piece.replica) + onGateway(overview, piece),
      piece.reason !== group.reason && reason(piece.reason),
      whole(piece.rows),
      age(piece.queuedAt, overview.time),
      h(
        "div",
        { class: "toolbar" },
        button("Show rows", actions.inspect(piece)),
        piece.state === "in_doubt" && [
          button("Resend…", actions.resend(piece)),
          button("It is stored…", actions.declareStored(piece)),
        ],
        button("Discard…", { ...actions.discard(piece), class: "danger" }),
      ),
    ],
  };
}
