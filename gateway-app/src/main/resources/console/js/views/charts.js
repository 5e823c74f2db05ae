/**
 * @import { Overview, Sample, Tone } from "../types.js"
 * @typedef {object} Series
 * @property {string} title
 * @property {(sample: Sample) => number} value
 * @property {(peak: number) => number} ceiling a round number that is no less than the peak
 * @property {(value: number) => string} format
 */
import { max, queueTotal } from "../collections.js";
import { queueCondition } from "../conditions.js";
import { h } from "../dom.js";
import { bytes, count, duration, plural, rate } from "../format.js";
import { hasSamples, MINUTE_MS, stretches, totalIngestRate } from "../samples.js";

/** @type {Series} */
const INGEST = {
  title: "Ingest rate",
  value: (sample) => sample.rowsPerSecond,
  ceiling(peak) {
    const decade = 10 ** Math.floor(Math.log10(Math.max(peak, 10)));
    return decade * ([1, 2, 4, 6, 8].find((step) => step * decade >= peak) ?? 10);
  },
  format: rate,
};

/** @type {Series} */
const BACKLOG = {
  title: "Backlog",
  value: (sample) => sample.backlogBytes,
  ceiling: (peak) => 2 ** Math.ceil(Math.log2(Math.max(peak, 1024))),
  format: bytes,
};

/** @param {Overview} overview */
export function chartsView(overview) {
  const { queues } = overview;
  const pieces = queueTotal(queues, (queue) => queue.dataFiles);
  const age = duration(max(queues, (queue) => queue.oldestAgeSeconds));
  const { tone } = queueCondition(queues);
  const now = totalIngestRate(overview);
  return (
    hasSamples(overview) && [
      chart(overview, INGEST, {
        now,
        caption: `${plural(now > 0 ? Math.max(now, 1) : 0, "row")} a second`,
        tone: "accent",
      }),
      chart(overview, BACKLOG, {
        now: queueTotal(queues, (queue) => queue.dataCompressedBytes),
        caption: pieces === 0 ? "nothing is waiting" : `${count(pieces, "piece")}, the oldest ${age}`,
        tone: tone === "good" ? "accent" : tone,
      }),
    ]
  );
}

/**
 * @param {Overview} overview
 * @param {Series} series
 * @param {{ now: number, caption: string, tone: Tone }} present
 */
function chart(overview, series, { now, caption, tone }) {
  return h(
    "figure",
    { class: "card chart", "data-tone": tone, "aria-label": series.title },
    h(
      "figcaption",
      {},
      h("h2", {}, series.title),
      h("strong", {}, series.format(now)),
      h("span", { class: "hint" }, caption),
    ),
    plot(overview, series),
  );
}

/**
 * Drawn in a square of 100, which the browser stretches. The labels are outside it, so that they keep their shape.
 *
 * @param {Overview} overview
 * @param {Series} series
 */
function plot({ samples, time }, { value, ceiling, format }) {
  // A gateway that has just started has less to show.
  const minutes = Math.ceil(max(samples, (sample) => time - sample.time) / MINUTE_MS) || 1;
  const peak = max(samples, value);
  const top = ceiling(peak);
  const x = (/** @type {Sample} */ sample) => (100 - (100 * (time - sample.time)) / (minutes * MINUTE_MS)).toFixed(2);
  const y = (/** @type {Sample} */ sample) => (100 - (100 * value(sample)) / top).toFixed(2);
  const lines = stretches(samples).map((stretch) => ({
    path: `M${stretch.map((sample) => `${x(sample)},${y(sample)}`).join(" ")}`,
    left: stretch.map(x)[0],
  }));
  const labels = (/** @type {string[]} */ texts) => texts.map((text) => h("span", {}, text));
  return h(
    "div",
    {
      class: "plot",
      role: "img",
      "aria-label": `The peak of the last ${count(minutes, "minute")} was ${format(peak)}`,
    },
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      h("path", { class: "rules", d: "M0,0H100M0,50H100M0,100H100" }),
      h("path", { class: "area", d: lines.map(({ path, left }) => `${path}V100H${left}Z`).join("") }),
      h("path", { class: "line", d: lines.map(({ path }) => path).join("") }),
    ),
    h("div", { class: "values" }, labels([format(top), format(top / 2), "0"])),
    h("div", { class: "times" }, labels([`${minutes} min ago`, "now"])),
  );
}
