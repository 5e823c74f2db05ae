/**
 * @import { Content } from "./dom.js"
 * @import { Piece } from "./types.js"
 */
import { find, h, render } from "./dom.js";
import { count, nameOf } from "./format.js";
import { request, route } from "./gateway.js";
import { firstLines, HEADER_LINES, parseRows, ROWS_FORMAT } from "./rows.js";
import { button } from "./views/parts.js";
import { rowsView } from "./views/rows.js";

const SAMPLE_ROWS = 20;

const dialog = find("dialog", HTMLDialogElement);

/**
 * @param {Piece} piece
 * @returns {Promise<undefined>}
 */
export async function showRows(piece) {
  const response = await request(route(["parked", piece.id, "rows"], { format: ROWS_FORMAT }));
  const sample = parseRows((await firstLines(response, HEADER_LINES + SAMPLE_ROWS)).lines);
  await ask(
    `${sample.rows.length} of ${count(piece.rows, "row")} of ${nameOf(piece)}`,
    [h("pre", { class: "reason", tabindex: 0 }, piece.reason), h("div", { class: "card" }, rowsView(sample))],
    [downloadLink(piece), answer("Close", { autofocus: "" })],
  );
}

/** @param {Piece} piece */
export async function confirmDiscard(piece) {
  const fate = piece.insert === null ? "may lack some or all of them" : "has not stored them";
  const warning = `Their producer was told that they were accepted, and shard ${piece.shard} ${fate}. Discarding cannot be undone.`;
  const choice = await ask(`Discard ${count(piece.rows, "row")} of ${nameOf(piece)}?`, h("p", {}, warning), [
    downloadLink(piece),
    answer("Keep", { autofocus: "" }),
    answer("Discard", { class: "danger" }),
  ]);
  return choice === "Discard";
}

/** @param {Piece} batch */
export async function confirmResend(batch) {
  const body = [
    h("p", {}, `If shard ${batch.shard} or a view's target has these rows already, it may store them twice.`),
    h("p", {}, "Force it only if the rows are missing although ClickHouse takes them for a duplicate."),
  ];
  const choice = await ask(`Resend ${count(batch.rows, "row")} of ${nameOf(batch)}?`, body, [
    answer("Cancel", { autofocus: "" }),
    answer("Force", { class: "danger" }),
    answer("Resend", { class: "primary" }),
  ]);
  return choice === "Resend" || choice === "Force" ? { deduplicate: choice === "Resend" } : undefined;
}

/** @param {Piece} batch */
export async function confirmStored(batch) {
  const warning = "The gateway then deletes its copy. If the table or a view's target lacks the rows, they are lost.";
  const title = `Have you found all ${count(batch.rows, "row")} of ${nameOf(batch)} on shard ${batch.shard}?`;
  const choice = await ask(title, h("p", {}, warning), [
    downloadLink(batch),
    answer("Cancel", { autofocus: "" }),
    answer("Mark as stored", { class: "danger" }),
  ]);
  return choice === "Mark as stored";
}

/**
 * Resolves to the label of the button that closed it, which is empty after Escape.
 *
 * @param {string} title
 * @param {Content} body
 * @param {Content} buttons
 * @returns {Promise<string>}
 */
function ask(title, body, buttons) {
  // One that is still open is cancelled, so that no answer is taken for another question's.
  dialog.dispatchEvent(new Event("superseded"));
  dialog.returnValue = "";
  dialog.replaceChildren();
  render(dialog, h("h2", { id: "dialog-title" }, title), body, h("div", { class: "toolbar" }, buttons));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("superseded", () => resolve(""), { once: true });
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}

/**
 * @param {string} label
 * @param {import("./dom.js").Attributes} attributes
 */
function answer(label, attributes) {
  return button(label, { ...attributes, onclick: () => dialog.close(label) });
}

/** @param {Piece} piece */
function downloadLink({ id }) {
  return h("a", { class: "button", href: route(["parked", id, "rows"]).href, download: `${id}.jsonl` }, "Download all");
}
