/**
 * What the gateway answers.
 *
 * @typedef {{ database: string, table: string }} TableName
 * @typedef {{ time: number, rowsPerSecond: number, failedInserts: number, backlogBytes: number }} Sample
 * @typedef {{ component: string, isDown: boolean, problems: string[] }} Trouble
 * @typedef {TableName & {
 *   shardNum: number, replica: string, dataPath: string, isBlocked: boolean, errorCount: number, dataFiles: number,
 *   dataCompressedBytes: number, parkedFiles: number, brokenDataFiles: number, oldestAgeSeconds: number,
 *   inDoubtFiles: number, lastException: string
 * }} Queue
 * @typedef {TableName & {
 *   id: string, state: "parked" | "in_doubt", insert: string | null, shard: number, replica: string, rows: number,
 *   queuedAt: string, code: number, reason: string
 * }} Piece A piece, or without `insert` a whole batch that ClickHouse may have stored in part.
 * @typedef {{ pieces: number, rows: number, oldest: Piece[] }} Parked
 * @typedef {{
 *   time: number, samples: Sample[], troubles: Trouble[], queues: Queue[], parked: Parked, inDoubt: Parked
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
 *   shard: number, blockIds: number, size: number, horizonSeconds: number, duplicates: number, conflicts: number
 * }} DedupWindow
 * @typedef {{ shard: number, replica: string, isReadOnly: number, delaySeconds: number, problem: string }} Replication
 * @typedef {{ holdings: Holding[], windows: DedupWindow[], replication: Replication[] }} Nodes
 *
 * @typedef {TableName & {
 *   groupId: string, topic: string, partitionId: number, lag: number, isPaused: boolean, rows: number,
 *   deadLetters: number
 * }} Consumer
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
 *   nodes: Reading<Nodes | undefined>, kafka: Reading<Consumer[]>
 * }} State
 * @typedef {"neutral" | "accent" | "good" | "warning" | "critical"} Tone
 */

export {};
