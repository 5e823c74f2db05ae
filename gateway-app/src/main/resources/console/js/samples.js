/** @import { Overview, Sample } from "./types.js" */
import { sum } from "./collections.js";

export const MINUTE_MS = 60_000;

/** How far the gateway's samples reach back. */
export const SPAN_MS = 5 * MINUTE_MS;

const RATE_MS = 10_000;
const GAP_MS = 15_000;

/**
 * Samples cover all tables, so a user who is limited to some gets none.
 *
 * @param {Overview} overview
 */
export const hasSamples = ({ samples }) => samples.length > 0;

/**
 * @param {Pick<Overview, "samples" | "time">} overview
 * @param {number} ms
 */
export const recent = ({ samples, time }, ms) => samples.filter((sample) => sample.time > time - ms);

/**
 * Rows a second, over the last ten seconds.
 *
 * @param {Pick<Overview, "samples" | "time">} overview
 */
export function ingestRate(overview) {
  const samples = recent(overview, RATE_MS);
  return sum(samples, (sample) => sample.rowsPerSecond / samples.length);
}

/**
 * The sum of the gateways' own rates. The summed samples wait for the slowest gateway, and so are a few seconds older.
 *
 * @param {Overview} overview
 */
export const totalIngestRate = ({ gateways, time }) => sum(gateways, ({ samples }) => ingestRate({ samples, time }));

/**
 * Cuts the samples where the gateway took none, so that no line is drawn across a restart.
 *
 * @param {Sample[]} samples
 */
export function stretches(samples) {
  const starts = samples.flatMap(({ time }, i) => (time - (samples[i - 1]?.time ?? -Infinity) > GAP_MS ? [i] : []));
  return starts.map((start, i) => samples.slice(start, starts[i + 1]));
}
