// @clickhouse/client against the gateway at $SHARDGATE_URL. $CLICKHOUSE_URLS lists its shards, if they are ClickHouse.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before, describe, it } from "node:test";
import { ClickHouseLogLevel, createClient } from "@clickhouse/client";

const url = process.env.SHARDGATE_URL ?? "http://127.0.0.1:8123";
const servers = process.env.CLICKHOUSE_URLS?.split(",") ?? [];
const engine = servers.length
  ? "MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 100"
  : "ReplicatedMergeTree ORDER BY id";
const rows = Array.from({ length: 10_000 }, (_, id) => ({
  id,
  name: `né\t'${id}`,
  at: "2025-03-04 05:06:07.089",
  tags: ["a", "b"],
  score: id % 2 ? null : 0.5,
}));
const variants = {
  "at default settings": {},
  "with compression": { compression: { request: true, response: true } },
};

for (const [variant, options] of Object.entries(variants)) {
  describe(variant, () => {
    const client = createClient({ url, log: { level: ClickHouseLogLevel.OFF }, ...options });
    const database = `node_${randomUUID().replaceAll("-", "")}`;
    const table = `${database}.events`;

    /**
     * @param {string} query
     * @param {Record<string, unknown>} [query_params]
     */
    async function select(query, query_params) {
      await client.command({ query: `SYSTEM FLUSH DISTRIBUTED ${table}` });
      return (await (await client.query({ query, query_params })).json()).data;
    }

    /**
     * Stands in for ON CLUSTER, which the test servers lack. The gateway passes the statement to the first.
     * @param {string} query
     */
    async function define(query) {
      for (const server of servers.slice(1)) {
        assert.equal(await (await fetch(server, { method: "POST", body: query })).text(), "");
      }
      await client.command({ query });
    }

    before(async () => {
      for (const query of [
        `CREATE DATABASE ${database}`,
        `CREATE TABLE ${table}_local (id UInt32, name String, at DateTime64(3), tags Array(String),
           score Nullable(Float64)) ENGINE = ${engine}`,
        `CREATE TABLE ${table} AS ${table}_local ENGINE = Distributed(my_cluster, ${database}, events_local, id)`,
      ]) {
        await define(query);
      }
    });

    after(async () => {
      await define(`DROP DATABASE ${database}`);
      await client.close();
    });

    it("pings", async () => {
      assert.equal((await client.ping()).success, true);
      assert.equal((await client.ping({ select: true })).success, true);
    });

    it("stores a retried insert once", async () => {
      for (let attempt = 0; attempt < 2; attempt++) {
        const result = await client.insert({ table, values: rows, format: "JSONEachRow" });
        assert.equal(result.summary?.written_rows, "10000");
      }
      assert.deepEqual(await select(`SELECT count() AS n FROM ${table}`), [{ n: 10_000 }]);
    });

    it("binds parameters in a query", async () => {
      const query = `SELECT * FROM ${table} WHERE name = {name:String} AND id IN {ids:Array(UInt32)}`;
      assert.deepEqual(await select(query, { name: rows[7].name, ids: [7, 8] }), [rows[7]]);
    });

    it("inserts arrays, and values with parameters", async () => {
      await client.insert({ table, columns: ["id", "name"], values: [[10_001, "array"]] });
      await client.command({
        query: `INSERT INTO ${table} (id, name) VALUES ({id:UInt32}, {name:String})`,
        query_params: { id: 10_002, name: "it's" },
      });
      assert.deepEqual(await select(`SELECT name FROM ${table} WHERE id > 10000 ORDER BY id`), [
        { name: "array" },
        { name: "it's" },
      ]);
    });

    it("reads an error's code and name", async () => {
      await assert.rejects(client.query({ query: "SELECT * FROM missing" }), { code: "60", type: "UNKNOWN_TABLE" });
      await assert.rejects(client.insert({ table, values: [{ id: -1 }, ...rows], format: "JSONEachRow" }), {
        type: "INCORRECT_DATA",
        message: /Row 1, column id/,
      });
    });
  });
}
