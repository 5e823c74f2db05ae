/** @import { Cluster, Overview, Queue, State } from "../../main/resources/console/js/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { queueTotal } from "../../main/resources/console/js/collections.js";
import { verdictOf } from "../../main/resources/console/js/verdict.js";

const NOW = 1_000_000;
const EVENTS = { database: "db", table: "events" };
const SAMPLE = { time: NOW, rowsPerSecond: 1200, failedInserts: 0, backlogBytes: 0 };
const GROUP = { ...EVENTS, key: "k", code: 1, reason: "", pieces: 1, rows: 7, oldestQueuedAt: "", lastRefusedAt: "" };

/**
 * @param {string[]} expected the tone, the headline and the findings' titles
 * @param {(parts: ReturnType<typeof healthy>) => void} change
 */
function check(expected, change) {
  const parts = healthy();
  change(parts);
  const { tone, headline, findings } = verdictOf(parts.state);
  assert.deepEqual([tone, headline, ...findings.map((finding) => finding.title)], expected);
}

/** One shard of two replicas that takes rows. */
function healthy() {
  /** @type {Queue} */
  const queue = {
    ...EVENTS,
    ...{ shardNum: 1, replica: "", dataPath: "/data", isBlocked: false, errorCount: 0, lastException: "" },
    inDoubtFiles: 0,
    gateway: "g1",
    ...{ dataFiles: 1, dataCompressedBytes: 100, parkedFiles: 0, brokenDataFiles: 0, oldestAgeSeconds: 0 },
  };
  /** @type {Overview} */
  const overview = {
    time: NOW,
    samples: [SAMPLE],
    troubles: [],
    queues: [queue],
    gateways: [{ name: "g1", error: null, samples: [SAMPLE], troubles: [] }],
    tables: [{ ...EVENTS, isBlocked: false }],
    parked: { pieces: 0, rows: 0 },
    inDoubt: { pieces: 0, rows: 0 },
    parkedGroups: [],
    consumers: [],
  };
  const replica = { name: "b", url: "http://b", alive: true };
  const shard = { shard: 1, weight: 1, replicas: [{ name: "a", url: "http://a", alive: true }, replica] };
  /** @type {Cluster} */
  const cluster = { name: "c", backEnd: "nodes", schemaVersion: 1, outage: null, shards: [shard] };
  const report = { shard: 1, replica: "b", isReadOnly: 0, delaySeconds: 0, problem: "" };
  const dedup = { ...EVENTS, shard: 1, blockIds: 5, size: 1000, horizonSeconds: 5, duplicateRows: 0, conflicts: 0 };
  /** @type {State} */
  const state = {
    overview: { value: overview },
    cluster: { value: cluster },
    tables: {},
    failures: {},
    queries: {},
    skipped: {},
    nodes: { value: { holdings: [], windows: [dedup], replication: [report] } },
  };
  return { state, overview, queue, cluster, shard, replica, report, dedup };
}

const attention = (/** @type {string} */ title) => ["warning", "Flowing, but it needs attention", title];
const heldUp = (/** @type {string[]} */ ...titles) => ["critical", "Data is held up", ...titles];

test("a piece on its way and an error that is over are no trouble", () => {
  check(["good", "Data is flowing"], ({ queue }) => {
    queue.lastException = "Code: 210";
  });
});

test("a minute without rows is idle", () => {
  const samples = [{ ...SAMPLE, time: NOW - 60_000 }];
  check(["good", "Ready, and idle"], ({ overview }) => {
    overview.samples = samples;
    overview.gateways = [{ name: "g1", error: null, samples, troubles: [] }];
  });
});

test("one replica's trouble holds no data up", () => {
  check(attention("Replica b of shard 1 is down"), ({ replica }) => {
    replica.alive = false;
  });
  check(attention("Replica b of shard 1 is read-only"), ({ report }) => {
    report.isReadOnly = 1;
  });
  check(attention("Replica b of shard 1 is 3 min behind"), ({ report }) => {
    report.delaySeconds = 180;
  });
});

test("a shard that no node has joined is down", () => {
  check(heldUp("Shard 1 is down"), ({ shard }) => {
    shard.replicas = [];
  });
});

test("without ZooKeeper, old signs of life are not believed", () => {
  check(attention("ZooKeeper is out of reach"), ({ cluster, replica }) => {
    cluster.outage = "No connection";
    replica.alive = false;
  });
});

test("an old backlog without errors is a slow shard", () => {
  check(attention("Shard 1 is behind"), ({ queue }) => {
    queue.oldestAgeSeconds = 30;
  });
});

test("parked pieces are taken neither for failing sends nor for a slow shard", () => {
  check(heldUp("Shards refused 7 rows of db.events"), ({ queue, overview }) => {
    Object.assign(queue, { errorCount: 1, parkedFiles: 1, oldestAgeSeconds: 900 });
    overview.parked = { pieces: 1, rows: 7 };
    overview.parkedGroups = [{ ...GROUP, state: "parked" }];
  });
});

test("what waits for each replica of a shard counts once, and each gateway's apart", () => {
  const { queue } = healthy();
  const destinations = [
    { ...queue, replica: "a", dataFiles: 2 },
    { ...queue, replica: "b", dataFiles: 3 },
    { ...queue, shardNum: 2, dataPath: "/other", dataFiles: 1 },
    { ...queue, gateway: "g2", dataFiles: 5 },
  ];
  assert.equal(
    queueTotal(destinations, (destination) => destination.dataFiles),
    9,
  );
});

test("a full dedup window that reaches back seconds is reported", () => {
  const title = "The dedup window of db.events reaches back only 5 s";
  check(attention(title), ({ dedup }) => {
    dedup.blockIds = dedup.size;
  });
});

test("what holds data up comes first", () => {
  check(
    heldUp(
      "Inserts are refused by g1",
      "The queue of db.events had 2 damaged records",
      "Replica b of shard 1 is down",
      "3 inserts failed in the last minute",
    ),
    ({ overview, queue, replica }) => {
      replica.alive = false;
      queue.brokenDataFiles = 2;
      overview.samples = [{ ...SAMPLE, failedInserts: 3 }];
      overview.troubles = [{ gateway: "g1", component: "inserts", isDown: true, problems: ["An fsync failed"] }];
    },
  );
});

test("without any ClickHouse server, its shards are known to be down", () => {
  check(heldUp("Shard 1 is down", "The gateway's view of ClickHouse is out of date"), ({ cluster, shard }) => {
    Object.assign(cluster, { backEnd: "clickhouse", outage: "No server answers" });
    shard.replicas = shard.replicas.map((replica) => ({ ...replica, alive: false }));
  });
});

test("a ClickHouse server that is down is reported once, and its other problems too", () => {
  const troubles = [
    { gateway: "g1", component: "clickHouse", isDown: false, problems: ["Cannot connect to http://b"] },
  ];
  check(attention("Replica b of shard 1 is down"), ({ cluster, overview, replica }) => {
    cluster.backEnd = "clickhouse";
    overview.troubles = troubles;
    replica.alive = false;
  });
  check(attention("The health check “clickHouse” reports a problem on g1"), ({ cluster, overview }) => {
    cluster.backEnd = "clickhouse";
    overview.troubles = troubles;
  });
});

test("a batch in doubt is taken neither for failing sends nor for a slow shard", () => {
  check(heldUp("ClickHouse may or may not have 7 rows of db.events"), ({ queue, overview }) => {
    Object.assign(queue, { errorCount: 2, inDoubtFiles: 2, oldestAgeSeconds: 900 });
    overview.inDoubt = { pieces: 1, rows: 7 };
    overview.parkedGroups = [{ ...GROUP, state: "in_doubt" }];
  });
});

test("a table is reported as stopped before its first insert", () => {
  check(attention("Sends of db.events are stopped"), ({ overview }) => {
    Object.assign(overview, { queues: [], tables: [{ ...EVENTS, isBlocked: true }] });
  });
});

test("what several gateways report is one finding", () => {
  check(heldUp("Inserts are refused by g1 and g2"), ({ overview }) => {
    overview.troubles = ["g2", "g1"].map((gateway) => ({ gateway, component: "inserts", isDown: true, problems: [] }));
  });
});

test("skipped rows are reported only if they could not be kept", () => {
  const table = { ...EVENTS, entries: 1, rows: 9, notKeptRows: 0, newestAt: "", reason: "" };
  check(["good", "Data is flowing"], ({ state }) => {
    state.skipped.value = [table];
  });
  check(attention("There was no room to keep 4 skipped rows of db.events"), ({ state }) => {
    state.skipped.value = [{ ...table, notKeptRows: 4 }];
  });
});
