/**
 * @import { Actions } from "../actions.js"
 * @import { Overview, Piece } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { h } from "../dom.js";
import { count, duration, nameOf, whole } from "../format.js";
import { button, empty, grid, heading, hint } from "./parts.js";

const TITLE = "Parked pieces";
const DOUBT_TITLE = "In doubt";

/** @type {Column[]} */
const COLUMNS = [
  { label: "Table" },
  { label: "Reason", kind: "wide" },
  { label: "Rows", kind: "numeric" },
  { label: "Age", kind: "numeric" },
  { label: "", kind: "wide" },
];

/**
 * @param {Overview} overview
 * @param {Actions} actions
 */
export function parkedView({ parked, time }, actions) {
  if (parked.pieces === 0) {
    return [heading(TITLE, ""), empty("None. Rows that a shard refuses are kept here, with the reason.")];
  }
  const shown = parked.oldest.length < parked.pieces ? `, of which these are the oldest ${parked.oldest.length}` : "";
  const caption = `${count(parked.rows, "row")} in ${count(parked.pieces, "piece")}${shown}`;
  const rows = parked.oldest.map((piece) => pieceRow(piece, time, actions));
  return [
    heading(TITLE, caption, button("Replay all", { ...actions.replay(), class: "primary" })),
    grid(COLUMNS, rows),
  ];
}

/**
 * Only ClickHouse can leave a batch in doubt, and the panel is there only while it has.
 *
 * @param {Overview} overview
 * @param {Actions} actions
 */
export function inDoubtView({ inDoubt, time }, actions) {
  const shown = inDoubt.oldest.length < inDoubt.pieces ? ` These are the oldest ${inDoubt.oldest.length} batches.` : "";
  const caption = `${count(inDoubt.rows, "row")} that ClickHouse may have stored. Nothing is sent or dropped unasked.${shown}`;
  const rows = inDoubt.oldest.map((batch) => pieceRow(batch, time, actions));
  return inDoubt.pieces > 0 && [heading(DOUBT_TITLE, caption), grid(COLUMNS, rows)];
}

/**
 * @param {Piece} piece
 * @param {number} now by the gateway's clock
 * @param {Actions} actions
 * @returns {Row}
 */
function pieceRow(piece, now, actions) {
  return {
    key: piece.id,
    cells: [
      [h("p", { class: "name" }, nameOf(piece)), hint(`Shard ${piece.shard}${piece.replica && `, ${piece.replica}`}`)],
      h("pre", { class: "reason", tabindex: 0 }, `Code ${piece.code}: ${piece.reason}`),
      whole(piece.rows),
      duration(Math.max(0, now - Date.parse(piece.queuedAt)) / 1000),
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
