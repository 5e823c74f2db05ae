/**
 * What several panels are made of.
 *
 * @import { Attributes, Content } from "../dom.js"
 * @import { Overview, Reading } from "../types.js"
 * @typedef {{ label: string, kind?: "names" | "numeric" | "wide" }} Column
 *   A wide one has a line to itself on a phone.
 * @typedef {{ key: string, cells: Content[], kind?: "detail" | "footer" }} Row A footer has one cell, across the grid.
 */
import { h } from "../dom.js";

/**
 * @param {string} title
 * @param {string} caption
 * @param {Content} [tools]
 */
export const heading = (title, caption, tools) => h("header", {}, h("h2", {}, title), h("p", {}, caption), tools);

/** @param {import("../conditions.js").Condition} condition */
export const badge = ({ label, tone }) => h("span", { class: "badge", "data-tone": tone }, label);

/**
 * @param {string} label
 * @param {Attributes} attributes
 */
export const button = (label, attributes) => h("button", { type: "button", ...attributes }, label);

/** @param {Content[]} content */
export const empty = (...content) => h("p", { class: "card empty" }, ...content);

/**
 * A whole panel that has nothing to show, in one line.
 *
 * @param {string} title
 * @param {Content[]} caption
 */
export const quiet = (title, ...caption) =>
  h("header", { class: "card quiet" }, h("h2", {}, title), h("p", {}, ...caption));

/** @param {string} text */
export const hint = (text) => h("p", { class: "hint" }, text);

/**
 * Words of the server's or of a client's, which may be long.
 *
 * @param {string} text
 */
export const reason = (text) => h("pre", { class: "reason", tabindex: 0 }, text);

/**
 * @param {number} shard
 * @param {string} replica empty if any will do
 */
export const destinationOf = (shard, replica) => `Shard ${shard}${replica && `, ${replica}`}`;

/**
 * Says where a thing is, if there is more than one gateway.
 *
 * @param {Overview} overview
 * @param {{ gateway: string }} thing
 */
export const onGateway = ({ gateways }, { gateway }) => (gateways.length > 1 ? ` on ${gateway}` : "");

/**
 * Marks a reading whose value is an old one.
 *
 * @param {Reading<unknown>} reading
 */
export const outdated = ({ failure }) =>
  failure && h("p", { class: "failure outdated" }, `This may be out of date. ${failure.message}`);

/**
 * Stands in for a reading that has no value yet.
 *
 * @param {Reading<unknown>} reading
 */
export const pending = ({ failure }) =>
  failure ? h("p", { class: "card failure" }, failure.message) : empty("Loading…");

/**
 * @param {Column[]} columns
 * @param {Row[]} rows
 */
export function grid(columns, rows) {
  const head = columns.map(({ label, kind }) => h("th", { scope: "col", class: kind }, label));
  const body = rows.map((row) =>
    h(
      "tr",
      { key: row.key, class: row.kind },
      row.kind === "footer"
        ? h("td", { colspan: columns.length }, row.cells[0])
        : columns.map(({ label, kind }, i) => h("td", { class: kind, "data-label": label }, row.cells[i])),
    ),
  );
  return h("div", { class: "card grid" }, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/**
 * @param {import("../notices.js").Notice} notice
 * @param {() => void} dismiss
 */
export function noticeView({ tone, text }, dismiss) {
  const attributes = { key: "notice", class: "card toolbar notice", "data-tone": tone };
  return h("div", attributes, h("p", {}, text), button("Dismiss", { onclick: dismiss }));
}
