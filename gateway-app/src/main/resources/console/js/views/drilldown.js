/**
 * @import { Drilldown } from "../drilldown.js"
 * @import { Row } from "./parts.js"
 */

import { h } from "../dom.js";
import { PAGE_SIZE } from "../drilldown.js";
import { whole } from "../format.js";
import { button, hint } from "./parts.js";

/**
 * @template T
 * @param {Drilldown<T>} drilldown
 * @param {string} key of the group
 * @param {string} members what they are called
 */
export function openButton(drilldown, key, members) {
  const isOpen = drilldown.isOpen(key);
  const attributes = { "aria-expanded": String(isOpen), onclick: () => drilldown.toggle(key) };
  return button(`${isOpen ? "Hide" : "Show"} ${members}`, attributes);
}

/**
 * The rows below a group, which has them only while it is open.
 *
 * @template T
 * @param {Drilldown<T>} drilldown
 * @param {{ key: string, size: number }} group
 * @param {(member: T) => Row} rowOf
 * @returns {Row[]}
 */
export function memberRows(drilldown, { key, size }, rowOf) {
  if (!drilldown.isOpen(key)) {
    return [];
  }
  const { value: page, failure } = drilldown.reading;
  const pages = Math.max(drilldown.pageNumber, Math.ceil(size / PAGE_SIZE));
  const footer = [
    failure ? h("p", { class: "failure" }, failure.message) : !page && hint("Loading…"),
    pages > 1 && pager(drilldown, pages),
  ];
  const rows = page?.items.map(rowOf) ?? [];
  return footer.some(Boolean) ? [...rows, { key: `end of ${key}`, kind: "footer", cells: [footer] }] : rows;
}

/**
 * @template T
 * @param {Drilldown<T>} drilldown
 * @param {number} pages
 */
function pager(drilldown, pages) {
  const step = (/** @type {string} */ label, /** @type {boolean} */ isPossible, /** @type {() => void} */ go) =>
    button(label, { "data-repeats": "", "aria-disabled": String(!isPossible), onclick: isPossible ? go : undefined });
  return h(
    "div",
    { class: "toolbar pager" },
    hint(`Page ${whole(drilldown.pageNumber)} of ${whole(pages)}`),
    step("Previous", drilldown.pageNumber > 1, () => drilldown.previous()),
    step("Next", drilldown.reading.value?.next !== undefined, () => drilldown.next()),
  );
}
