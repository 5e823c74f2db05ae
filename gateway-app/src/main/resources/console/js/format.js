const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });
const LIST = new Intl.ListFormat("en-GB");
const MAX_LISTED = 4;
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const TIME_UNITS = /** @type {const} */ ([
  ["years", 365 * 86_400],
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
]);

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/**
 * A rate of whole things. Its fraction would only show how long the samples are.
 *
 * @param {number} value
 */
export const rate = (value) => (value > 0 && value < 1 ? "< 1" : ROUGH.format(Math.round(value)));

/** @param {number} value */
export function rowsPerSecond(value) {
  return value > 0 && value < 1 ? "less than a row a second" : `${rate(value)} ${plural(value, "row")} a second`;
}

/**
 * Names the first few of many.
 *
 * @param {string[]} items
 */
export function list(items) {
  const named = items.length > MAX_LISTED ? MAX_LISTED - 1 : items.length;
  return LIST.format(named < items.length ? [...items.slice(0, named), `${whole(items.length - named)} more`] : items);
}

/**
 * @param {number} value
 * @param {string} noun in the singular
 */
export const count = (value, noun) => `${whole(value)} ${plural(value, noun)}`;

/**
 * @param {number} value
 * @param {string} noun in the singular
 */
export function plural(value, noun) {
  return Math.round(value) === 1 ? noun : `${noun.replace(/(?<=[^aeiou])y$/, "ie").replace(/ch$/, "che")}s`;
}

/** @param {number} value */
export function bytes(value) {
  const fitting = BYTE_UNITS.findIndex((_, power) => Math.round(value / 1024 ** power) < 1024);
  const power = fitting < 0 ? BYTE_UNITS.length - 1 : fitting;
  const scaled = value / 1024 ** power;
  return `${power > 0 && scaled < 100 ? ROUGH.format(scaled) : whole(scaled)} ${BYTE_UNITS[power]}`;
}

/**
 * Rounded down, in the largest unit of which there are two. Clocks that differ can make an age negative.
 *
 * @param {number} seconds
 */
export function duration(seconds) {
  const [unit, size] = TIME_UNITS.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${whole(Math.floor(Math.max(0, seconds) / size))} ${unit}`;
}

/**
 * How long a statement took.
 *
 * @param {number} ms
 */
export function elapsed(ms) {
  if (Math.round(ms) < 1000) {
    return `${whole(ms)} ms`;
  }
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)} s` : duration(ms / 1000);
}

/**
 * @param {string} time in ISO 8601
 * @param {number} now in epoch milliseconds, by the gateway's clock
 */
export const age = (time, now) => duration((now - Date.parse(time)) / 1000);

/** @param {{ database: string, table: string }} table */
export const nameOf = ({ database, table }) => `${database}.${table}`;
