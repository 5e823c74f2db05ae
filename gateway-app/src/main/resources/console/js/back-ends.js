/**
 * What the console says differently when the shards are ClickHouse servers and not Shardgate's own nodes.
 *
 * @import { Shard, State } from "./types.js"
 */

const NODES = {
  /** Signs of life are kept in ZooKeeper. */
  outageHidesReplicas: true,
  outageTitle: "ZooKeeper is out of reach",
  outageAdvice:
    "Bring it back. Until then the gateways go on queueing, tables cannot be changed, " +
    "and Replicated tables take no rows on nodes that have lost it too.",
  /** The health component that reports an outage. */
  component: "zooKeeper",
  downReplicaAdvice: "Start it, and it catches up by itself. Until then the shard's new rows have one copy fewer.",
  emptyShardRemedy: (/** @type {Shard} */ { shard }) => `Start a node with shardgate.node.shard=${shard}`,
  sqlCaption: "Runs with your rights",
  firstTable: `CREATE TABLE events_local (event_time DateTime, user_id UInt64, event_type String)
  ENGINE = ReplicatedMergeTree ORDER BY event_time;
CREATE TABLE events AS events_local
  ENGINE = Distributed('{cluster}', default, events_local, cityHash64(user_id));
INSERT INTO events SELECT now(), number, 'view' FROM numbers(1000)`,
};

/** @type {typeof NODES} */
const CLICKHOUSE = {
  outageHidesReplicas: false,
  outageTitle: "The gateway's view of ClickHouse is out of date",
  outageAdvice: "Until the cause is mended, the gateway goes on queueing for the tables and shards that it last saw.",
  component: "clickHouse",
  downReplicaAdvice: "Replicated tables' rows go to its peers. Its copy of other tables' rows waits on the gateways.",
  emptyShardRemedy: () => "Give it a replica in ClickHouse's remote_servers",
  sqlCaption: "Inserts and the queue's commands run on the gateway, and the rest in ClickHouse",
  // What suits a cluster, such as ON CLUSTER and a Replicated engine's path, is for its owner to say.
  firstTable: "",
};

/** @param {State} state */
export const backEndOf = ({ cluster }) => (cluster.value?.backEnd === "clickhouse" ? CLICKHOUSE : NODES);

/**
 * Whether nobody can tell which replicas are up.
 *
 * @param {State} state
 */
export const areReplicasHidden = (state) =>
  Boolean(state.cluster.value?.outage) && backEndOf(state).outageHidesReplicas;
