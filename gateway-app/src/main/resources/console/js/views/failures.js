/**
 * @import { Overview, Reading, RecentFailure } from "../types.js"
 * @import { Column, Row } from "./parts.js"
 */
import { sum, tableKey } from "../collections.js";
import { h } from "../dom.js";
import { age, count, nameOf, whole } from "../format.js";
import { grid, heading, hint, outdated, pending, quiet, reason } from "./parts.js";

const TITLE = "Failures";
const SHOWN = 5;

/** @type {Column[]} */
const COLUMNS = [
  { label: "User" },
  { label: "Table", kind: "names" },
  { label: "Latest error", kind: "wide" },
  { label: "Times", kind: "numeric" },
  { label: "Last", kind: "numeric" },
];

/**
 * A row for each user, table and error code, the latest first.
 *
 * @param {Reading<RecentFailure[]>} reading
 * @param {Overview} overview
 */
export function failuresView(reading, { time }) {
  const failures = reading.value;
  if (!failures) {
    return [heading(TITLE, ""), pending(reading)];
  }
  if (failures.length === 0) {
    return [quiet(TITLE, "None in the last hour."), outdated(reading)];
  }
  const rows = failures.map((failure) => failureRow(failure, time));
  const earlier = rows.slice(SHOWN);
  const total = sum(failures, (failure) => failure.count);
  return [
    heading(TITLE, `${count(total, "failure")} in the last hour, by user, table and error`),
    grid(COLUMNS, rows.slice(0, SHOWN)),
    earlier.length > 0 && h("details", {}, h("summary", {}, `${whole(earlier.length)} more`), grid(COLUMNS, earlier)),
    outdated(reading),
  ];
}

/** The row gives the code and its name apart. */
const withoutCode = (/** @type {string} */ message) =>
  message.replace(/^Code: \d+\. DB::Exception: (.*) \([A-Z_\d]+\)$/s, "$1");

/**
 * @param {RecentFailure} failure
 * @param {number} now
 * @returns {Row}
 */
function failureRow(failure, now) {
  return {
    key: `${failure.code} ${tableKey(failure)} ${failure.user}`,
    cells: [
      [h("p", { class: "name" }, failure.user || "Not signed in"), hint(failure.address)],
      failure.table ? nameOf(failure) : "–",
      [h("p", {}, h("code", {}, `${failure.error} (${failure.code})`)), reason(withoutCode(failure.lastMessage))],
      whole(failure.count),
      `${age(failure.lastTime, now)} ago`,
    ],
  };
}
