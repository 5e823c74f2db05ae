/**
 * What the gateway answers.
 *
 * @typedef {{ database: string, table: string }} TableName
 * @typedef {{ time: number, rowsPerSecond: number, failedInserts: number, backlogBytes: number }} Sample
 * @typedef {{ gateway: string, component: string, isDown: boolean, problems: string[] }} Trouble
 * @typedef {TableName & {
 *   shardNum: number, replica: string, dataPath: string, isBlocked: boolean, errorCount: number, dataFiles: number,
 *   dataCompressedBytes: number, parkedFiles: number, brokenDataFiles: number, oldestAgeSeconds: number,
 *   inDoubtFiles: number, lastException: string, gateway: string
 * }} Queue
 * @typedef {TableName & {
 *   id: string, state: "parked" | "in_doubt", insert: string | null, shard: number, replica: string, rows: number,
 *   queuedAt: string, code: number, reason: string, gateway: string
 * }} Piece A piece, or without `insert` a whole batch that ClickHouse may have stored in part.
 * @typedef {TableName & {
 *   key: string, state: Piece["state"], code: number, reason: string, pieces: number, rows: number,
 *   oldestQueuedAt: string, lastRefusedAt: string
 * }} ParkedGroup
 * @typedef {{ pieces: number, rows: number }} Parked
 * @typedef {{ name: string, error: string | null, samples: Sample[], troubles: Trouble[] }} Gateway
 * @typedef {{
 *   time: number, samples: Sample[], troubles: Trouble[], gateways: Gateway[], queues: Queue[],
 *   tables: (TableName & { isBlocked: boolean })[], parked: Parked, inDoubt: Parked, parkedGroups: ParkedGroup[],
 *   consumers: Consumer[]
 * }} Overview
 *
 * @typedef {{ name: string, url: string, alive: boolean }} Replica
 * @typedef {{ shard: number, weight: number, replicas: Replica[] }} Shard
 * @typedef {{
 *   name: string, backEnd: "nodes" | "clickhouse", schemaVersion: number, outage: string | null, shards: Shard[]
 * }} Cluster
 * @typedef {TableName & { engine: string, localTable: TableName | null, refusal: string | null }} Table
 *
 * @typedef {TableName & { shard: number, rows: number, bytes: number }} Holding What one replica holds of a table.
 * @typedef {TableName & {
 *   shard: number, blockIds: number, size: number, horizonSeconds: number, duplicateRows: number, conflicts: number
 * }} DedupWindow
 * @typedef {{ shard: number, replica: string, isReadOnly: number, delaySeconds: number, problem: string }} Replication
 * @typedef {{ holdings: Holding[], windows: DedupWindow[], replication: Replication[] }} Nodes
 *
 * @typedef {TableName & {
 *   groupId: string, topic: string, partitionId: number, lag: number, isPaused: boolean, rows: number,
 *   deadLetters: number, gateway: string
 * }} Consumer
 *
 * @typedef {TableName & {
 *   entries: number, rows: number, notKeptRows: number, newestAt: string, reason: string
 * }} SkippedTable
 * @typedef {TableName & {
 *   id: string, user: string, format: string, skippedAt: string, rows: number, keptRows: number, reason: string
 * }} SkippedEntry The bad rows of one insert.
 *
 * @typedef {TableName & {
 *   user: string, address: string, code: number, error: string, count: number, lastTime: string, lastMessage: string
 * }} RecentFailure
 * @typedef {{
 *   processId: string, queryId: string, user: string, address: string, elapsed: number, query: string, gateway: string,
 *   cancellable: boolean, cancelled: boolean
 * }} Query
 */

/**
 * The last answer to a question that is asked again and again, and why the latest attempt failed, if it did.
 *
 * @template T
 * @typedef {{ value?: T, failure?: import("./gateway.js").Failure }} Reading
 */

/**
 * @typedef {{
 *   overview: Reading<Overview>, cluster: Reading<Cluster>, tables: Reading<Table[]>,
 *   nodes: Reading<Nodes | undefined>, failures: Reading<RecentFailure[]>, queries: Reading<Query[]>,
 *   skipped: Reading<SkippedTable[]>
 * }} State
 * @typedef {"neutral" | "accent" | "good" | "warning" | "critical"} Tone
 */

export {};
