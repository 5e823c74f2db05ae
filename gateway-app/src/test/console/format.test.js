import assert from "node:assert/strict";
import { test } from "node:test";
import { bytes, count, duration, elapsed, list, rowsPerSecond } from "../../main/resources/console/js/format.js";

test("a rate has no fraction of a row", () => {
  assert.deepEqual([0, 0.0998, 1.2, 12.34, 999.6, 9412].map(rowsPerSecond), [
    "0 rows a second",
    "less than a row a second",
    "1 row a second",
    "12 rows a second",
    "1K rows a second",
    "9.41K rows a second",
  ]);
});

test("a duration is in the largest unit of which there are two", () => {
  assert.deepEqual([-3, 119, 120, 604_800, 1e9].map(duration), ["0 s", "119 s", "2 min", "7 d", "31 years"]);
  assert.deepEqual([12.4, 999.7, 2340, 60_012].map(elapsed), ["12 ms", "1.0 s", "2.3 s", "60 s"]);
});

test("a size that rounds up takes the next unit", () => {
  assert.deepEqual([0, 1023, 1536, 2 ** 20 - 1].map(bytes), ["0 B", "1,023 B", "1.5 KiB", "1 MiB"]);
});

test("nouns have their plurals, and long lists are cut", () => {
  assert.deepEqual(
    [count(1, "query"), count(2, "query"), count(2, "batch"), count(2, "gateway")],
    ["1 query", "2 queries", "2 batches", "2 gateways"],
  );
  assert.equal(list([..."abcd"]), "a, b, c and d");
  assert.equal(list([..."abcdef"]), "a, b, c and 3 more");
});
