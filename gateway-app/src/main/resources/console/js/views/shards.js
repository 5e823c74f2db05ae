/** @import { Replica, Shard, State } from "../types.js" */
import { areReplicasHidden } from "../back-ends.js";
import { sum } from "../collections.js";
import { replicaCondition, shardCondition } from "../conditions.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { badge, heading, hint, pending } from "./parts.js";

/** @param {State} state */
export function shardsView(state) {
  const cluster = state.cluster.value;
  if (!cluster) {
    return [heading("Shards", ""), pending(state.cluster)];
  }
  const replicas = cluster.shards.flatMap((shard) => shard.replicas);
  const alive = replicas.filter((replica) => replica.alive).length;
  const caption = areReplicasHidden(state)
    ? "Which replicas are up is unknown without ZooKeeper"
    : `${alive} of ${count(replicas.length, "replica")} up`;
  const totalWeight = sum(cluster.shards, (shard) => shard.weight);
  const cards = cluster.shards.map((shard) => shardView(state, shard, totalWeight));
  return [heading("Shards", caption), h("ul", { class: "servers" }, cards)];
}

/**
 * @param {State} state
 * @param {Shard} shard
 * @param {number} totalWeight
 */
function shardView(state, shard, totalWeight) {
  const condition = shardCondition(state, shard);
  const replicas = shard.replicas.map((replica) => replicaView(state, shard, replica));
  return h(
    "li",
    { class: "card server", "data-tone": condition.tone, "aria-label": `Shard ${shard.shard}` },
    h(
      "header",
      {},
      h("h3", {}, `Shard ${shard.shard}`),
      hint(`weight ${shard.weight} of ${totalWeight}`),
      badge(condition),
    ),
    replicas.length === 0 ? hint("No replica has registered yet") : h("ul", {}, replicas),
  );
}

/**
 * @param {State} state
 * @param {Shard} shard
 * @param {Replica} replica
 */
function replicaView(state, shard, replica) {
  const { label, tone } = replicaCondition(state, shard, replica);
  return h(
    "li",
    {},
    h("span", {}, replica.name),
    h("span", { class: "hint", title: replica.url }, replica.url),
    h("span", { class: "state", "data-tone": tone }, label),
  );
}
