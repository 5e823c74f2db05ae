openapi: 3.1.0
info:
  title: Shardgate gateway
  version: v1
  description: >-
    A row that was acknowledged is stored exactly once, on the shard that ClickHouse would pick. Every failure has one of
    ClickHouse's error codes. What a retry cannot mend is 4xx, and what it can is 503 or 429 with `Retry-After`. Shard
    nodes serve `/`, `/ping` and the insert too, for their local tables.
servers:
  - url: /
security:
  - basic: []
  - { userHeader: [], keyHeader: [] }
  - { userParameter: [], passwordParameter: [] }
tags:
  - { name: inserts, description: Sending rows and following them }
  - { name: queues, description: What waits on the gateways' disks }
  - { name: skipped, description: The bad rows that inserts have skipped }
  - { name: activity, description: "What runs and what has failed, on all gateways" }
  - { name: cluster, description: Topology and schema }
  - { name: backups, description: The steps of the commands backup and restore }
  - { name: clickhouse, description: ClickHouse's HTTP interface }

paths:
  /api/v1/tables/{database}/{table}/rows:
    parameters: [$ref: "#/components/parameters/database", $ref: "#/components/parameters/table"]
    post:
      operationId: insertRows
      tags: [inserts]
      summary: Insert rows
      description: >-
        Needs the role `insert`. A refused insert stores nothing. Any insert or format setting may be a parameter. The body may
        be compressed, as `Content-Encoding` says.
      parameters:
        - name: Idempotency-Key
          in: header
          description: The deduplication token. Without one, a retry is recognised by its rows.
          schema: { type: string }
          example: batch-42
        - name: format
          in: query
          description: A ClickHouse format, in place of `Content-Type`.
          schema: { type: string }
          example: JSONEachRow
        - name: distributed_foreground_insert
          in: query
          description: Answer once every shard has committed, and queue nothing.
          schema: { type: integer, enum: [0, 1], default: 0 }
        - name: insert_shard_id
          in: query
          description: Send all rows to this shard, in the foreground. Shards count from 1.
          schema: { type: integer, minimum: 0, default: 0 }
      requestBody:
        required: true
        content:
          application/x-ndjson:
            schema: { type: string }
            example: |
              {"user_id": 42, "event_type": "signup"}
              {"user_id": 43, "event_type": "view"}
          application/json:
            schema: { type: array, items: { type: object } }
            example: [{ user_id: 42, event_type: signup }, { user_id: 43, event_type: view }]
          text/csv:
            schema: { type: string }
            example: "user_id,event_type\n42,signup\n43,view\n"
          text/tab-separated-values:
            schema: { type: string }
            example: "user_id\tevent_type\n42\tsignup\n43\tview\n"
          application/vnd.apache.parquet:
            schema: { type: string, format: binary, description: One Parquet file. Its columns are matched by name. }
      responses:
        "200": { $ref: "#/components/responses/Receipt" }
        "202":
          description: The rows are fsynced in this gateway's queue.
          headers:
            Location: { description: Where to ask for the receipt again., schema: { type: string } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Receipt" }
              example:
                id: 0b6f1c1e-52a7-4f0e-9d55-3c1b7a9e2f40
                table: analytics.events
                state: queued
                rows: 2
                duplicateRows: 0
                skippedRows: 0
                skippedFields: []
                badRows: null
                shards: [{ shard: 1, rows: 2, state: queued, duplicateRows: 0, reason: "" }]
        "429": { $ref: "#/components/responses/OverQuota" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/inserts/{id}:
    get:
      operationId: getReceipt
      tags: [inserts]
      summary: What has become of an insert
      description: Needs `insert` or `read`. Any gateway answers, as long as the one that took the insert runs.
      parameters:
        - { name: id, in: path, required: true, schema: { type: string, format: uuid } }
      responses:
        "200": { $ref: "#/components/responses/Receipt" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/queues:
    get:
      operationId: listQueues
      tags: [queues]
      summary: Every destination of every queue, at all gateways
      description: Needs `read`. The rows of `system.distribution_queue`.
      parameters:
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200": { $ref: "#/components/responses/Queues" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/queues/{database}/{table}/flush:
    parameters: [$ref: "#/components/parameters/database", $ref: "#/components/parameters/table"]
    post:
      operationId: flushQueue
      tags: [queues]
      summary: Wait until what is queued has landed
      description: Needs `admin`. As `SYSTEM FLUSH DISTRIBUTED`. While sends are stopped it still sends.
      parameters:
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200": { $ref: "#/components/responses/Queues" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/queues/{database}/{table}/stop:
    parameters: [$ref: "#/components/parameters/database", $ref: "#/components/parameters/table"]
    post:
      operationId: stopSends
      tags: [queues]
      summary: Stop sending, and go on queueing
      description: Needs `admin`. As `SYSTEM STOP DISTRIBUTED SENDS`, it holds at all gateways and through restarts.
      parameters:
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200": { $ref: "#/components/responses/Queues" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/queues/{database}/{table}/start:
    parameters: [$ref: "#/components/parameters/database", $ref: "#/components/parameters/table"]
    post:
      operationId: startSends
      tags: [queues]
      summary: Send again
      description: Needs `admin`. As `SYSTEM START DISTRIBUTED SENDS`.
      parameters:
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200": { $ref: "#/components/responses/Queues" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/parked:
    get:
      operationId: listParked
      tags: [queues]
      summary: The pieces that shards refuse, and the batches that are in doubt
      description: Needs `read`. The oldest come first.
      parameters:
        - { name: group, in: query, description: The key of a group., schema: { type: string } }
        - { name: offset, in: query, schema: { type: integer, default: 0 } }
        - { name: limit, in: query, description: "Without it, all are listed.", schema: { type: integer } }
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200":
          description: The parked pieces.
          headers:
            X-Total-Count: { description: How many there are on all pages., schema: { type: integer } }
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Parked" } }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: discardParkedGroup
      tags: [queues]
      summary: Give up the rows of a group's pieces for good
      description: Needs `admin`. A piece that a replica has stored, or may still store, is kept.
      parameters:
        - { name: group, in: query, required: true, description: The group's key., schema: { type: string } }
        - name: until
          in: query
          required: true
          description: Spares the pieces that were refused later. Give the group's `lastRefusedAt`.
          schema: { type: string, format: date-time }
        - name: force
          in: query
          description: Discard them although the replicas may then differ.
          schema: { type: boolean, default: false }
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200":
          description: What was discarded.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Discard" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/parked/groups:
    get:
      operationId: listParkedGroups
      tags: [queues]
      summary: The parked pieces, counted by table and reason
      description: Needs `read`.
      parameters:
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200":
          description: The groups.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/ParkedGroup" } }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/parked/{id}/rows:
    get:
      operationId: getParkedRows
      tags: [queues]
      summary: A parked piece's rows
      description: Needs `read`. An insert takes the output back.
      parameters:
        - $ref: "#/components/parameters/piece"
        - { name: format, in: query, schema: { type: string, default: JSONEachRow } }
      responses:
        "200":
          description: The rows.
          content:
            application/x-ndjson:
              schema: { type: string }
              example: |
                {"user_id":42,"event_type":"signup","campaign":"spring"}
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/parked/replay:
    post:
      operationId: replayParked
      tags: [queues]
      summary: Offer every parked piece to its shard again
      description: Needs `admin`.
      parameters:
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200":
          description: What the shards answered.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Replay" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/parked/{id}/resend:
    post:
      operationId: resendBatch
      tags: [queues]
      summary: Send a batch that is in doubt to ClickHouse again
      description: Needs `admin`. If ClickHouse has the rows and has forgotten the batch's token, it stores them twice.
      parameters:
        - $ref: "#/components/parameters/piece"
        - name: deduplicate
          in: query
          description: False makes ClickHouse store the rows even if it still knows the token.
          schema: { type: boolean, default: true }
      responses:
        "204": { description: ClickHouse has taken the batch. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/parked/{id}/stored:
    post:
      operationId: declareBatchStored
      tags: [queues]
      summary: Say that ClickHouse has the rows of a batch that is in doubt
      description: Needs `admin`. The gateway deletes its copy.
      parameters:
        - $ref: "#/components/parameters/piece"
      responses:
        "204": { description: The batch counts as stored. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/parked/{id}:
    delete:
      operationId: discardParked
      tags: [queues]
      summary: Give up a parked piece's rows for good
      description: >-
        Needs `admin`. Every replica's copy goes. If a replica has stored the piece or may still do so, the answer is 409.
      parameters:
        - $ref: "#/components/parameters/piece"
        - name: force
          in: query
          description: Discard it although the replicas may then differ.
          schema: { type: boolean, default: false }
      responses:
        "204": { description: The piece is gone. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/kafka/consumers:
    get:
      operationId: listKafkaConsumers
      tags: [inserts]
      summary: The Kafka partitions that the gateways read
      description: Needs `read`. The counts start with each gateway.
      parameters:
        - $ref: "#/components/parameters/skipUnavailable"
      responses:
        "200":
          description: A row for each partition.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/KafkaConsumer" } }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/kafka/paused/{id}/resend:
    parameters: [$ref: "#/components/parameters/pause"]
    post:
      operationId: resendKafkaRows
      tags: [queues]
      summary: Send the rows at which a Kafka partition is paused as if for the first time
      description: Needs `admin`. They may be stored twice. Only ClickHouse shards ask for such a decision.
      responses:
        "202": { description: The partition acts on it at its next try. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/kafka/paused/{id}/skip:
    parameters: [$ref: "#/components/parameters/pause"]
    post:
      operationId: skipKafkaRows
      tags: [queues]
      summary: Go on without the rows at which a Kafka partition is paused
      description: Needs `admin`. They may be lost. Only ClickHouse shards ask for such a decision.
      responses:
        "202": { description: The partition acts on it at its next try. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/failures:
    get:
      operationId: listFailures
      tags: [activity]
      summary: The last hour's failures, by user, table and error
      description: >-
        A user with `read` on all tables sees everyone's, and any other user only their own. It is answered from memory.
      responses:
        "200":
          description: At most 200 groups, the newest first.
          content:
            application/json:
              schema:
                type: object
                required: [failures, silentGateways]
                properties:
                  failures: { type: array, items: { $ref: "#/components/schemas/FailureGroup" } }
                  silentGateways: { $ref: "#/components/schemas/SilentGateways" }
        4XX: { $ref: "#/components/responses/Refused" }

  /api/v1/queries:
    get:
      operationId: listQueries
      tags: [activity]
      summary: The statements and inserts that are running
      description: A user with `read` on all tables sees everyone's, and any other user only their own.
      responses:
        "200":
          description: At most 200, the longest-running first.
          content:
            application/json:
              schema:
                type: object
                required: [queries, silentGateways]
                properties:
                  queries: { type: array, items: { $ref: "#/components/schemas/RunningQuery" } }
                  silentGateways: { $ref: "#/components/schemas/SilentGateways" }
        4XX: { $ref: "#/components/responses/Refused" }

  /api/v1/queries/{processId}:
    delete:
      operationId: killQuery
      tags: [activity]
      summary: Stop a query
      description: >-
        Another user's needs `admin` on all tables. The answer is 404 if it has ended, and 409 if it is not `cancellable`.
      parameters:
        - { name: processId, in: path, required: true, schema: { type: string } }
      responses:
        "204": { description: The query has been told to stop. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/cluster:
    get:
      operationId: getCluster
      tags: [cluster]
      summary: Shards and replicas
      description: Needs `read`.
      responses:
        "200":
          description: The cluster as this gateway sees it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Cluster" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/skipped/tables:
    get:
      operationId: sumSkippedRows
      tags: [skipped]
      summary: The kept bad rows, summed by table
      description: Needs `read`.
      responses:
        "200":
          description: The sums of all gateways.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SkippedTables" }
        4XX: { $ref: "#/components/responses/Refused" }

  /api/v1/skipped:
    parameters:
      - { name: database, in: query, description: Goes with `table`., schema: { type: string } }
      - { name: table, in: query, schema: { type: string } }
    get:
      operationId: listSkippedRows
      tags: [skipped]
      summary: The inserts whose bad rows are kept, the newest first
      description: Needs `read`.
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 50 } }
        - { name: after, in: query, description: The `next` of the page before., schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SkippedPage" }
        4XX: { $ref: "#/components/responses/Refused" }
    delete:
      operationId: discardSkippedRowsOfTable
      tags: [skipped]
      summary: Discard a table's bad rows
      description: Needs `admin`, `database` and `table`.
      parameters:
        - { name: until, in: query, description: Spare what was skipped later., schema: { type: string, format: date-time } }
      responses:
        "200":
          description: What was discarded.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SkippedDiscarded" }
        4XX: { $ref: "#/components/responses/Refused" }

  /api/v1/skipped/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get:
      operationId: getSkippedRows
      tags: [skipped]
      summary: One insert's entry, with its column list and settings
      description: Needs `read`, or `insert` for the user who sent the rows. So do the two downloads.
      responses:
        "200":
          description: The entry.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SkippedDetails" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: discardSkippedRows
      tags: [skipped]
      summary: Discard one insert's bad rows
      description: Needs `admin`.
      responses:
        "204": { description: Discarded. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/skipped/{id}/rows:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get:
      operationId: downloadSkippedRows
      tags: [skipped]
      summary: The bad rows as they were sent, below their header
      responses:
        "200":
          description: A body in the insert's format, in UTF-8.
          content:
            "*/*": { schema: { type: string }, example: "user_id,event_type\nabc,view\n" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/skipped/{id}/reasons:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get:
      operationId: downloadSkippedReasons
      tags: [skipped]
      summary: Each bad row with its number and its reason
      parameters:
        - { name: limit, in: query, description: Only the first rows., schema: { type: integer } }
      responses:
        "200":
          description: A line for each row, with `row`, `column`, `code`, `error`, `reason` and `text`.
          content:
            application/x-ndjson: { schema: { type: string } }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/backups:
    post:
      operationId: beginBackup
      tags: [backups]
      summary: Drain the gateways, and pin a database on every shard
      description: Needs `admin`, as all routes of backups do. In front of ClickHouse they are refused.
      parameters:
        - { name: database, in: query, required: true, schema: { type: string } }
        - name: skipUndelivered
          in: query
          description: Go on without the rows that a gateway cannot deliver, and say so in the manifest.
          schema: { type: boolean, default: false }
      responses:
        "200": { description: The manifest. Its files stay pinned for two minutes. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/backups/{id}:
    put:
      operationId: renewBackup
      tags: [backups]
      summary: Keep a backup's files pinned for two more minutes
      description: The ID is the manifest's.
      parameters:
        - { name: id, in: path, required: true, schema: { type: string, format: uuid } }
      responses:
        "200": { description: The live replicas have been told. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: endBackup
      tags: [backups]
      summary: Release a backup's files
      description: The ID is the manifest's.
      parameters:
        - { name: id, in: path, required: true, schema: { type: string, format: uuid } }
      responses:
        "200": { description: The live replicas have been told. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/backups/{id}/file:
    get:
      operationId: readBackupFile
      tags: [backups]
      summary: Download a pinned file
      description: The shard and the replica are those of the file's store. The path is the file's below `data/` in a backup's folder.
      parameters:
        - { name: id, in: path, required: true, schema: { type: string, format: uuid } }
        - { name: shard, in: query, required: true, schema: { type: integer } }
        - { name: replica, in: query, required: true, schema: { type: string } }
        - { name: path, in: query, required: true, schema: { type: string } }
      responses:
        "200": { description: The file. Compare it with the checksum in the manifest. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/restores:
    post:
      operationId: beginRestore
      tags: [backups]
      summary: Begin or resume a restore
      description: Give `start` from an earlier plan if its last step had no answer.
      parameters:
        - { name: start, in: query, required: false, schema: { type: integer } }
      requestBody:
        required: true
        description: The manifest.
        content:
          application/octet-stream: {}
      responses:
        "200": { description: The plan with the files that each replica still needs. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: abandonRestore
      tags: [backups]
      summary: Delete what an unfinished restore has sent
      description: It is no error if there is none.
      parameters:
        - { name: database, in: query, required: true, schema: { type: string } }
      responses:
        "200": { description: The nodes will delete the files. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/restores/file:
    post:
      operationId: sendRestoreFile
      tags: [backups]
      summary: Upload one file of a plan
      description: A file that the replica has already is not added again.
      parameters:
        - { name: shard, in: query, required: true, schema: { type: integer } }
        - { name: replica, in: query, required: true, schema: { type: string } }
      requestBody:
        required: true
        description: A big-endian length of four bytes, the upload's `remainder` from the plan with only this file and in the plan's envelope, and the file.
        content:
          application/octet-stream: {}
      responses:
        "200": { description: The file is stored but hidden. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/restores/finish:
    post:
      operationId: finishRestore
      tags: [backups]
      summary: Make a restore's tables appear
      description: The parameter `start` is the plan's `startMillis`.
      parameters:
        - { name: start, in: query, required: true, schema: { type: integer } }
      requestBody:
        required: true
        description: The manifest.
        content:
          application/octet-stream: {}
      responses:
        "200": { description: The tables exist. }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/cluster/weights/force:
    post:
      operationId: forceWeights
      tags: [cluster]
      summary: Put new shard weights in force without waiting for any gateway
      description: Needs `admin`, and exists only with Shardgate's own nodes. A retry of what was not waited for is then stored again.
      parameters:
        - name: withoutShard
          in: query
          description: A shard that is gone for good, and need not say what it stored under earlier weights.
          schema: { type: array, items: { type: integer } }
      responses:
        "200":
          description: The weights are in force.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Cluster" }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/cluster/gateways/{id}:
    delete:
      operationId: forgetGateway
      tags: [cluster]
      summary: Stop waiting for a gateway that is gone for good
      description: Needs `admin`. The error about a gateway that does not answer has the ID.
      parameters:
        - { name: id, in: path, required: true, schema: { type: string, format: uuid } }
      responses:
        "204": { description: "Flushes, block IDs and changes of the weights no longer wait for it." }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/overview:
    get:
      operationId: getOverview
      tags: [cluster]
      summary: What the console shows of all gateways
      description: Needs `read`. It waits briefly for the other gateways, and says which have not answered.
      parameters:
        - { name: after, in: query, description: Leaves out the samples up to this time., schema: { type: integer } }
      responses:
        "200":
          description: Recent traffic, health, queues and parked pieces.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Overview" }
        4XX: { $ref: "#/components/responses/Refused" }

  /api/v1/tables:
    get:
      operationId: listTables
      tags: [cluster]
      summary: Tables and their columns
      description: Needs `insert` or `read`.
      responses:
        "200":
          description: Every table.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Table" } }
        4XX: { $ref: "#/components/responses/Refused" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /:
    parameters:
      - name: query
        in: query
        description: The SQL, or its beginning. Other parameters are settings.
        schema: { type: string }
        example: SELECT count() FROM analytics.events
      - { name: database, in: query, schema: { type: string, default: default } }
    get:
      operationId: query
      tags: [clickhouse]
      summary: Run a statement that only reads
      responses:
        "200": { $ref: "#/components/responses/Result" }
        4XX: { $ref: "#/components/responses/Exception" }
        "503": { $ref: "#/components/responses/Exception" }
    post:
      operationId: execute
      tags: [clickhouse]
      summary: Run statements
      description: Each statement needs its own role.
      requestBody:
        content:
          text/plain:
            schema: { type: string }
            example: INSERT INTO analytics.events VALUES (42, 'signup')
      responses:
        "200": { $ref: "#/components/responses/Result" }
        4XX: { $ref: "#/components/responses/Exception" }
        "503": { $ref: "#/components/responses/Exception" }

  /ping:
    get:
      operationId: ping
      tags: [clickhouse]
      summary: Whether the process answers
      security: []
      responses:
        "200":
          description: It does.
          content:
            text/plain: { schema: { type: string }, example: "Ok.\n" }

components:
  securitySchemes:
    basic: { type: http, scheme: basic }
    userHeader: { type: apiKey, in: header, name: X-ClickHouse-User }
    keyHeader: { type: apiKey, in: header, name: X-ClickHouse-Key }
    userParameter: { type: apiKey, in: query, name: user }
    passwordParameter: { type: apiKey, in: query, name: password }

  parameters:
    database: { name: database, in: path, required: true, schema: { type: string }, example: analytics }
    table: { name: table, in: path, required: true, schema: { type: string }, example: events }
    pause: { name: id, in: path, required: true, description: From the reason of the pause., schema: { type: string } }
    skipUnavailable:
      name: skipUnavailable
      in: query
      description: Do without a gateway that does not answer. Otherwise the answer is 503, and names it.
      schema: { type: boolean, default: false }
    piece: { name: id, in: path, required: true, description: From the list of parked pieces., schema: { type: string } }

  responses:
    Receipt:
      description: What has become of the rows, as of now.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Receipt" }
    Queues:
      description: A row for each destination.
      content:
        application/json:
          schema: { type: array, items: { $ref: "#/components/schemas/Queue" } }
    Refused:
      description: The same request would fail again.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unavailable:
      description: Send the same request again.
      headers:
        Retry-After: { description: Seconds to wait., schema: { type: integer } }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    OverQuota:
      description: The user has used up a quota, and nothing was stored. Send the same request again.
      headers:
        Retry-After: { description: Seconds until the user has credit again., schema: { type: integer } }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Result:
      description: The result, in the statement's format.
      content:
        text/tab-separated-values: { schema: { type: string }, example: "2\n" }
    Exception:
      description: The failure, as ClickHouse writes it.
      headers:
        X-ClickHouse-Exception-Code: { schema: { type: integer } }
      content:
        text/plain:
          schema: { type: string }
          example: "Code: 62. DB::Exception: Empty query. (SYNTAX_ERROR)\n"

  schemas:
    State:
      type: string
      description: >-
        `conflict` means that the token was used for other rows before, and nothing was stored. A whole insert has the worst
        state of its shards.
      enum: [duplicate, stored, conflict, queued, parked, in_doubt, discarded, failed, unknown]
    Receipt:
      type: object
      properties:
        id: { type: string, format: uuid, examples: [0b6f1c1e-52a7-4f0e-9d55-3c1b7a9e2f40] }
        table: { type: string, examples: [analytics.events] }
        state: { $ref: "#/components/schemas/State" }
        rows: { type: integer, examples: [2] }
        duplicateRows: { type: integer, examples: [0] }
        skippedRows: { type: integer, description: Titles and rows that were passed over., examples: [0] }
        skippedFields: { type: array, description: Fields that name no column., items: { type: string } }
        badRows:
          type: [object, "null"]
          description: Those of the skipped rows that had an error.
          properties:
            rows: { type: integer }
            keptRows: { type: integer, description: How many of them there was room for. }
            location: { type: [string, "null"], description: The route of the kept rows. }
        shards:
          type: array
          items:
            type: object
            properties:
              shard: { type: integer, examples: [1] }
              rows: { type: integer, examples: [2] }
              state: { $ref: "#/components/schemas/State" }
              duplicateRows: { type: integer, examples: [0] }
              reason: { type: string, description: Why the rows are not stored., examples: [""] }
    Queue:
      type: object
      properties:
        gateway: { $ref: "#/components/schemas/GatewayName" }
        database: { type: string, examples: [analytics] }
        table: { type: string, examples: [events] }
        shardNum: { type: integer, examples: [2] }
        replica: { type: string, description: Empty where any replica will do., examples: [""] }
        dataPath: { type: string }
        isBlocked: { type: boolean, description: Whether sends are stopped., examples: [false] }
        errorCount: { type: integer, description: "Failed sends since the last that succeeded, plus pieces parked or in doubt.", examples: [0] }
        dataFiles: { type: integer, description: "Pieces that have not landed, also if parked or in doubt.", examples: [12] }
        dataCompressedBytes: { type: integer, examples: [48211] }
        parkedFiles: { type: integer, examples: [0] }
        inDoubtFiles: { type: integer, description: Pieces that ClickHouse may or may not have stored., examples: [0] }
        brokenDataFiles: { type: integer, examples: [0] }
        brokenDataCompressedBytes: { type: integer, examples: [0] }
        oldestAgeSeconds: { type: integer, examples: [1] }
        lastException: { type: string, examples: [""] }
        lastExceptionTime: { type: string, format: date-time }
    Parked:
      type: object
      properties:
        gateway: { $ref: "#/components/schemas/GatewayName" }
        id: { type: string }
        state: { type: string, enum: [parked, in_doubt] }
        database: { type: string, examples: [analytics] }
        table: { type: string, examples: [events] }
        shard: { type: integer, examples: [1] }
        replica:
          type: string
          description: The replicas that refuse it, separated by commas. Empty where any replica will do.
          examples: [""]
        insert: { type: [string, "null"], format: uuid, description: "Null for a batch, which has the rows of many inserts." }
        rows: { type: integer, examples: [1] }
        bytes: { type: integer, examples: [312] }
        queuedAt: { type: string, format: date-time }
        refusedAt: { type: string, format: date-time }
        code: { type: integer, examples: [16] }
        reason: { type: string }
    GatewayName: { type: string, description: A gateway's host and port., examples: ["127.0.0.1:8123"] }
    ParkedGroup:
      type: object
      properties:
        key: { type: string }
        state: { type: string, enum: [parked, in_doubt] }
        database: { type: string, examples: [analytics] }
        table: { type: string, examples: [events] }
        code: { type: integer, examples: [16] }
        reason: { type: string, description: That of the piece which was refused last. }
        pieces: { type: integer, examples: [3] }
        rows: { type: integer, examples: [120] }
        bytes: { type: integer, examples: [4096] }
        oldestQueuedAt: { type: string, format: date-time }
        lastRefusedAt: { type: string, format: date-time }
    Discard:
      type: object
      properties:
        discarded: { type: integer, examples: [3] }
        rows: { type: integer, examples: [120] }
        kept: { type: integer, description: Pieces that could not be discarded., examples: [0] }
        reason: { type: string, description: Why the first of those could not., examples: [""] }
    Replay:
      type: object
      properties:
        landed: { type: integer, examples: [3] }
        stillParked: { type: integer, examples: [0] }
    KafkaConsumer:
      type: object
      properties:
        gateway: { $ref: "#/components/schemas/GatewayName" }
        database: { type: string, examples: [analytics] }
        table: { type: string, examples: [events] }
        groupId: { type: string, examples: [shardgate.my_cluster.analytics.events] }
        topic: { type: string, examples: [clicks] }
        partitionId: { type: integer, description: -1 for a topic of which the gateway reads no partition., examples: [0] }
        lag: { type: integer, examples: [120] }
        isPaused: { type: boolean, examples: [false] }
        pauseReason: { type: string, description: Empty unless it is paused., examples: [""] }
        lastWarning: { type: string, description: Empty if there has been none., examples: [""] }
        rows: { type: integer, examples: [48000] }
        deadLetters: { type: integer, examples: [0] }
    SilentGateways:
      type: array
      description: A sentence for each gateway that has not answered, and whose part is therefore missing.
      items: { type: string }
    FailureGroup:
      type: object
      properties:
        user: { type: string, description: Empty for a failed login. }
        database: { type: string }
        table: { type: string, description: Empty if the statements named none. }
        code: { type: integer }
        error: { type: string }
        count: { type: integer }
        lastTime: { type: string, format: date-time }
        lastMessage: { type: string }
        address: { type: string, description: That of the last failure. }
    RunningQuery:
      type: object
      properties:
        processId: { type: string, description: "Unique, which a query ID need not be." }
        queryId: { type: string }
        user: { type: string }
        address: { type: string }
        elapsed: { type: number, description: Seconds. }
        query: { type: string }
        kind: { type: string }
        gateway: { type: string }
        cancellable: { type: boolean }
        cancelled: { type: boolean }
    Cluster:
      type: object
      properties:
        name: { type: string, description: Empty for ClickHouse without a cluster., examples: [my_cluster] }
        backEnd: { type: string, enum: [nodes, clickhouse], description: What the shards are. }
        revision: { type: integer, examples: [1] }
        internalReplication: { type: string }
        schemaVersion: { type: integer, examples: [3] }
        format: { type: integer, examples: [2], description: The version of the formats that the cluster writes. }
        pendingChange: { type: [string, "null"], description: What a change of the shard weights waits for. }
        outage: { type: [string, "null"], description: Why the rest may be out of date. }
        shards:
          type: array
          items:
            type: object
            properties:
              shard: { type: integer, examples: [1] }
              weight: { type: integer, examples: [1] }
              replicas:
                type: array
                items:
                  type: object
                  properties:
                    name: { type: string, examples: [s1r1] }
                    url: { type: string, examples: ["http://127.0.0.1:8124"] }
                    alive: { type: boolean }
    Table:
      type: object
      properties:
        database: { type: string, examples: [analytics] }
        table: { type: string, examples: [events] }
        engine: { type: string, examples: [Distributed] }
        localTable:
          type: [object, "null"]
          description: Where a Distributed table's rows go.
          properties:
            database: { type: string, examples: [analytics] }
            table: { type: string, examples: [events_local] }
        createStatement: { type: [string, "null"], description: Null for a table of ClickHouse. }
        refusal: { type: [string, "null"], description: Why the gateway refuses inserts into this table of ClickHouse. }
        columns:
          type: array
          items:
            type: object
            properties:
              name: { type: string, examples: [user_id] }
              type: { type: string, examples: [UInt64] }
    Overview:
      type: object
      properties:
        time: { type: integer, description: In epoch milliseconds., examples: [1768478400000] }
        gateways:
          type: array
          items:
            type: object
            properties:
              id: { type: string, format: uuid }
              name: { $ref: "#/components/schemas/GatewayName" }
              url: { type: string, examples: ["http://127.0.0.1:8123"] }
              isSelf: { type: boolean, description: Whether it is the one that was asked. }
              error: { type: [string, "null"], description: Why the overview lacks this gateway's part. }
              samples: { type: array, items: { $ref: "#/components/schemas/Sample" } }
              troubles: { type: array, items: { $ref: "#/components/schemas/Trouble" } }
        samples:
          type: array
          description: One every two seconds for the last five minutes, added up over the gateways that have answered.
          items: { $ref: "#/components/schemas/Sample" }
        troubles: { type: array, items: { $ref: "#/components/schemas/Trouble" } }
        tables:
          type: array
          description: Every Distributed table, also one that has no queue yet.
          items:
            type: object
            properties:
              database: { type: string, examples: [analytics] }
              table: { type: string, examples: [events] }
              isBlocked: { type: boolean, description: Whether sends are stopped. }
        consumers: { type: array, items: { $ref: "#/components/schemas/KafkaConsumer" } }
        parkedGroups: { type: array, items: { $ref: "#/components/schemas/ParkedGroup" } }
        queues: { type: array, items: { $ref: "#/components/schemas/Queue" } }
        parked: { $ref: "#/components/schemas/ParkedSummary" }
        inDoubt: { $ref: "#/components/schemas/ParkedSummary" }
    Sample:
      type: object
      properties:
        time: { type: integer, examples: [1768478399000] }
        rowsPerSecond: { type: number, examples: [41250.5] }
        failedInserts: { type: integer, description: Since the sample before., examples: [0] }
        backlogBytes: { type: integer, examples: [48211] }
    Trouble:
      type: object
      description: A health component that is not up.
      properties:
        gateway: { $ref: "#/components/schemas/GatewayName" }
        component: { type: string, examples: [zooKeeper] }
        isDown: { type: boolean }
        problems: { type: array, items: { type: string } }
    ParkedSummary:
      type: object
      properties:
        pieces: { type: integer, examples: [0] }
        rows: { type: integer, examples: [0] }
        oldest: { type: array, maxItems: 20, items: { $ref: "#/components/schemas/Parked" } }
    SkippedEntry:
      type: object
      properties:
        id: { type: string, description: The same for an insert and its retries. }
        insertId: { type: string, format: uuid }
        database: { type: string, examples: [analytics] }
        table: { type: string, examples: [events] }
        user: { type: string }
        format: { type: string, examples: [CSV] }
        skippedAt: { type: string, format: date-time }
        rows: { type: integer }
        keptRows: { type: integer, description: "How many of the rows, from the first on, there was room for." }
        bytes: { type: integer }
        reason: { type: string, description: Why the first row was skipped. }
    SkippedSilentGateways:
      type: array
      description: The gateways that have not answered, whose rows are left out.
      items:
        type: object
        properties:
          name: { type: string }
          error: { type: string }
    SkippedTables:
      type: object
      properties:
        tables:
          type: array
          items:
            type: object
            properties:
              database: { type: string }
              table: { type: string }
              entries: { type: integer }
              rows: { type: integer, description: The rows that are kept. }
              bytes: { type: integer }
              notKeptRows: { type: integer, description: "The rows that found no room, since a start or a discard of the table's rows." }
              newestAt: { type: string, format: date-time }
              reason: { type: string, description: Why the newest insert's first bad row was skipped. }
        silentGateways: { $ref: "#/components/schemas/SkippedSilentGateways" }
    SkippedPage:
      type: object
      properties:
        entries: { type: array, items: { $ref: "#/components/schemas/SkippedEntry" } }
        next: { type: [string, "null"], description: Null on the last page. }
        silentGateways: { $ref: "#/components/schemas/SkippedSilentGateways" }
    SkippedDetails:
      type: object
      properties:
        entry: { $ref: "#/components/schemas/SkippedEntry" }
        columns: { type: array, description: "The insert's column list, or empty for all.", items: { type: string } }
        settings: { type: object, description: The settings to send the mended rows with., additionalProperties: { type: string } }
    SkippedDiscarded:
      type: object
      properties:
        entries: { type: integer }
        rows: { type: integer }
        silentGateways: { $ref: "#/components/schemas/SkippedSilentGateways" }
    Problem:
      type: object
      description: RFC 9457. A failure may add facts, such as `row`, `column` and `value`.
      additionalProperties: true
      properties:
        title: { type: string, description: ClickHouse's name for the error., examples: [UNKNOWN_TABLE] }
        code: { type: integer, description: ClickHouse's number for it., examples: [60] }
        status: { type: integer, examples: [404] }
        detail: { type: string, description: The cause and the remedy. }
