/** @import { Gateway, Overview } from "../types.js" */
import { queueTotal } from "../collections.js";
import { gatewayCondition } from "../conditions.js";
import { h } from "../dom.js";
import { bytes, count, rowsPerSecond } from "../format.js";
import { hasSamples, ingestRate } from "../samples.js";
import { badge, heading, hint } from "./parts.js";

/** @param {Overview} overview */
export function gatewaysView(overview) {
  // Each gateway may list them in an order of its own.
  const gateways = overview.gateways.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const answering = gateways.filter((gateway) => !gateway.error).length;
  const cards = gateways.map((gateway) => gatewayView(overview, gateway));
  return [
    heading("Gateways", `${answering} of ${count(gateways.length, "gateway")} up`),
    h("ul", { class: "servers" }, cards),
  ];
}

/**
 * @param {Overview} overview
 * @param {Gateway} gateway
 */
function gatewayView(overview, gateway) {
  const condition = gatewayCondition(gateway);
  return h(
    "li",
    { class: "card server", "data-tone": condition.tone, "aria-label": gateway.name },
    h("header", {}, h("h3", {}, gateway.name), badge(condition)),
    hint(gateway.error ? "Its figures are missing from this page" : loadOf(overview, gateway)),
  );
}

/**
 * @param {Overview} overview
 * @param {Gateway} gateway
 */
function loadOf(overview, { name, samples }) {
  const queues = overview.queues.filter((queue) => queue.gateway === name);
  const pieces = queueTotal(queues, (queue) => queue.dataFiles);
  const size = bytes(queueTotal(queues, (queue) => queue.dataCompressedBytes));
  const backlog = pieces === 0 ? "Nothing is queued" : `${count(pieces, "piece")} queued (${size})`;
  const intake = rowsPerSecond(ingestRate({ samples, time: overview.time }));
  return hasSamples(overview) ? `${backlog} · ${intake}` : backlog;
}
