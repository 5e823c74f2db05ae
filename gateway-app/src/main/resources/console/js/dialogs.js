/**
 * @import { Content } from "./dom.js"
 * @import { ParkedGroup, Piece, Query, SkippedEntry, SkippedTable } from "./types.js"
 */
import { find, h, render } from "./dom.js";
import { download } from "./download.js";
import { count, nameOf } from "./format.js";
import { Failure, request, route } from "./gateway.js";
import { firstLines, HEADER_LINES, parseRows, ROWS_FORMAT } from "./rows.js";
import { button, reason } from "./views/parts.js";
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
    [reason(piece.reason), h("div", { class: "card" }, rowsView(sample))],
    [downloadButton("parked", piece.id), answer("Close", { autofocus: "" })],
  );
}

/**
 * @param {SkippedEntry} entry
 * @returns {Promise<undefined>}
 */
export async function showSkipped(entry) {
  const response = await request(route(["skipped", entry.id, "reasons"], { limit: String(SAMPLE_ROWS) }));
  const { lines } = await firstLines(response, SAMPLE_ROWS);
  const rows = lines.map((line) => JSON.parse(line)).map(({ row, text, reason }) => [String(row), text, reason]);
  const sample = { names: ["Row", "As sent", "Reason"], types: [], rows };
  await ask(
    `${rows.length} of ${count(entry.rows, "skipped row")} of ${nameOf(entry)}`,
    h("div", { class: "card wrapped" }, rowsView(sample)),
    [downloadButton("skipped", entry.id), answer("Close", { autofocus: "" })],
  );
}

/** @param {Piece} piece */
export function confirmDiscard(piece) {
  const fate = piece.insert === null ? "may lack some or all of them" : "has not stored them";
  const warning = `Their producer was told that they were accepted, and shard ${piece.shard} ${fate}. Discarding cannot be undone.`;
  return askToDiscard(count(piece.rows, "row"), piece, h("p", {}, warning), downloadButton("parked", piece.id));
}

/** @param {ParkedGroup} group */
export function confirmDiscardOfGroup(group) {
  const warning =
    `Their producers were told that they were accepted. This deletes ${count(group.pieces, "piece")} ` +
    "with the reason below, and none that is parked later. Discarding cannot be undone.";
  return askToDiscard(count(group.rows, "row"), group, [h("p", {}, warning), reason(group.reason)]);
}

/** @param {SkippedEntry | SkippedTable} skipped */
export function confirmDiscardOfSkipped(skipped) {
  const warning = h(
    "p",
    {},
    "No table has these rows, and this is the gateways' only copy. Discarding cannot be undone.",
  );
  const rescue = "id" in skipped && downloadButton("skipped", skipped.id);
  return askToDiscard(count(skipped.rows, "skipped row"), skipped, warning, rescue);
}

/** @param {Query} query */
export async function confirmKill(query) {
  const body = [h("p", {}, `Its client at ${query.address} gets an error.`), reason(query.query)];
  const buttons = [answer("Let it run", { autofocus: "" }), answer("Kill", { class: "danger" })];
  return (await ask(`Kill this query of ${query.user}?`, body, buttons)) === "Kill";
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
    downloadButton("parked", batch.id),
    answer("Cancel", { autofocus: "" }),
    answer("Mark as stored", { class: "danger" }),
  ]);
  return choice === "Mark as stored";
}

/**
 * @param {string} rows
 * @param {import("./types.js").TableName} table
 * @param {Content} body
 * @param {import("./dom.js").Child} [rescue] a button that saves the rows first
 */
async function askToDiscard(rows, table, body, rescue) {
  const buttons = [rescue, answer("Keep", { autofocus: "" }), answer("Discard", { class: "danger" })];
  return (await ask(`Discard ${rows} of ${nameOf(table)}?`, body, buttons)) === "Discard";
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
  const progress = h("p", { id: "download-status", role: "status" });
  render(dialog, h("h2", { id: "dialog-title" }, title), body, progress, h("div", { class: "toolbar" }, buttons));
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

/**
 * @param {"parked" | "skipped"} kind
 * @param {string} id
 */
function downloadButton(kind, id) {
  async function save() {
    const status = find("#download-status", HTMLElement);
    status.dataset.tone = "neutral";
    render(status, "Downloading…");
    try {
      await download(route([kind, id, "rows"]), `${id}.jsonl`);
      render(status, "Downloaded.");
    } catch (thrown) {
      status.dataset.tone = "critical";
      render(status, `Could not download the rows. ${Failure.of(thrown).message}`);
    }
  }
  return button("Download all", { onclick: save });
}
