/**
 * The one line that answers "is data flowing?".
 *
 * @import { Finding } from "./findings.js"
 * @import { Failure } from "./gateway.js"
 * @import { Overview, State, Tone } from "./types.js"
 * @typedef {{ tone: Tone, headline: string, summary: string, findings: Finding[], example?: string }} Verdict
 */
import { backEndOf } from "./back-ends.js";
import { findingsOf } from "./findings.js";
import { count, rowsPerSecond } from "./format.js";
import { hasSamples, MINUTE_MS, recent, totalIngestRate } from "./samples.js";

/**
 * @param {State} state
 * @returns {Verdict}
 */
export function verdictOf(state) {
  const { value: overview, failure } = state.overview;
  if (failure) {
    return { tone: "critical", ...blindness(failure, overview), findings: [] };
  }
  if (!overview || !(state.cluster.value || state.cluster.failure)) {
    return { tone: "neutral", headline: "Connecting…", summary: "Waiting for the gateway's answer.", findings: [] };
  }
  const findings = findingsOf(state, overview);
  const isActive =
    totalIngestRate(overview) > 0 || recent(overview, MINUTE_MS).some((sample) => sample.rowsPerSecond > 0);
  const intake = intakeOf(overview, isActive);
  const activity = isActive ? "Flowing" : hasSamples(overview) ? "Idle" : "Running";
  if (findings.length > 0) {
    const summary = `${intake} ${count(findings.length, "thing")} to look at:`.trim();
    return findings[0]?.tone === "critical"
      ? { tone: "critical", headline: "Data is held up", summary, findings }
      : { tone: "warning", headline: `${activity}, but it needs attention`, summary, findings };
  }
  if (!hasSamples(overview)) {
    return {
      tone: "good",
      headline: "Nothing is held up",
      summary: "Every shard keeps up with your tables.",
      findings,
    };
  }
  if (isActive) {
    return { tone: "good", headline: "Data is flowing", summary: `${intake} Every shard keeps up.`, findings };
  }
  return state.tables.value?.length === 0
    ? {
        tone: "accent",
        headline: "Ready for a first table",
        summary: "Every shard is up.",
        example: backEndOf(state).firstTable,
        findings,
      }
    : { tone: "good", headline: "Ready, and idle", summary: `${intake} Every shard is up.`, findings };
}

/**
 * @param {Overview} overview
 * @param {boolean} isActive
 */
function intakeOf(overview, isActive) {
  if (!hasSamples(overview)) {
    return "";
  }
  const rate = totalIngestRate(overview);
  return rate > 0 ? `Accepting ${rowsPerSecond(rate)}.` : `${isActive ? "Rows" : "No rows"} came in the last minute.`;
}

/**
 * @param {Failure} failure
 * @param {Overview} [last]
 */
function blindness({ status, isUnanswered, message }, last) {
  if (status === 401 || status === 403) {
    return {
      headline: "You may not see this gateway",
      summary: `Reload the page and sign in as a user with the role read or admin. It said: ${message}`,
    };
  }
  const shown = last ? ` Below is what it reported at ${new Date(last.time).toLocaleTimeString()}.` : "";
  return isUnanswered
    ? { headline: "The gateway does not answer", summary: `Check that it is running. This page keeps trying.${shown}` }
    : { headline: "The gateway cannot report", summary: `${message.replace(/\.?$/, ".")}${shown}` };
}
