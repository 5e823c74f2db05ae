import assert from "node:assert/strict";
import { test } from "node:test";
import { choicesOf, statementsOf } from "../../main/resources/console/js/statements.js";

const verbsOf = (/** @type {string} */ script) => statementsOf(script).map(([verb]) => verb);
const chosenBy = (/** @type {string} */ script) => statementsOf(script).flatMap(choicesOf);

test("a semicolon in a string, a name or a comment ends nothing", () => {
  for (const script of [
    String.raw`SELECT 'a;b', 'it\'s;', 'it''s;', '\\', "a;b", ${"`a;b`"}, $x$;'$x$;`,
    "SELECT 1 -- it's; a\n// b; c\n# d; e\n#! f; g",
    "/* a; /* b; */ c; */ SELECT 1;; -- the end",
    "SELECT 'not closed; USE a",
  ]) {
    assert.deepEqual(verbsOf(script), ["SELECT"], script);
  }
});

test("any other semicolon ends a statement", () => {
  assert.deepEqual(verbsOf("USE a;SELECT '\\\\' -- b\n; INSERT INTO t FORMAT Values (1); SHOW TABLES"), [
    "USE",
    "SELECT",
    "INSERT",
    "SHOW",
  ]);
});

test("an insert's data is not read as SQL", () => {
  assert.deepEqual(verbsOf("INSERT INTO t FORMAT CSV\n1; USE a"), ["INSERT"]);
  assert.deepEqual(verbsOf("INSERT INTO t (format) SELECT format FROM u; USE a"), ["INSERT", "USE"]);
});

test("USE and SET become parameters", () => {
  assert.deepEqual(chosenBy('use `a``b`; USE "c d"'), [
    ["database", "a`b"],
    ["database", "c d"],
  ]);
  const script = String.raw`SET a = -1.5, b = 'x,''\t\d\xC3\xA9', c, d = DEFAULT, e = {'k': 'v', 'l': 'w'}, f = ''`;
  assert.deepEqual(Object.fromEntries(chosenBy(script)), {
    ...{ a: "-1.5", b: "x,'\t\\dé", c: "1" },
    ...{ d: undefined, e: "{'k':'v','l':'w'}", f: "" },
  });
});

test("what no parameter can stand for is not remembered", () => {
  assert.deepEqual(chosenBy("SET ROLE a, b; USE {db:Identifier}; SET a = {n:UInt8}"), []);
});
