import { expect, test } from "@playwright/test";
import { Cluster, UNUSED_PORT, userWith } from "./cluster.js";
import { ConsolePage } from "./console-page.js";

const MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>";

const cluster = new Cluster();
/** @type {ConsolePage} */
let ui;
let nextUser = 1_000_000;

// One cluster's story, from its first table to its end.
test.describe.configure({ mode: "serial" });
test.use({ httpCredentials: userWith("admin") });
test.beforeAll(() => cluster.start());
test.afterAll(() => cluster.stop());

test.beforeEach(async ({ page }) => {
  ui = new ConsolePage(page, cluster.gateway.url);
  await page.goto(cluster.gateway.url);
});
test.afterEach(() => expect(ui.faults).toEqual([]));

/** Inserts 1,000 new rows. */
function insert() {
  nextUser += 1000;
  return cluster.sql(`INSERT INTO events SELECT now(), number + ${nextUser}, 'click' FROM numbers(1000)`);
}

test("a browser at / finds the console, which leads an empty cluster to its first rows", async ({ page }) => {
  await expect(page).toHaveURL(/\/console\/$/);
  await expect(ui.headline).toHaveText("Ready for a first table");
  await expect(ui.panel("Shards")).toContainText("3 of 3 replicas up");
  await ui.inspect("empty");

  await ui.button("Start with an example").click();
  await page.keyboard.press("Control+Enter");

  await expect(ui.headline).toHaveText("Data is flowing");
  await expect(ui.panel("Tables").getByText("1,000", { exact: true })).toBeVisible();
  await expect(ui.chart("Ingest rate").getByRole("img")).toHaveAccessibleName(/was [1-9]/);
  await ui.inspect("flowing");
});

test("the backlog rises while a shard is down, and drains when it is back", async () => {
  const backlog = ui.chart("Backlog");
  await cluster.shard3.stop("SIGTERM");
  await insert();
  await expect(ui.headline).toHaveText("Data is held up");
  await expect(ui.panel("Status")).toContainText(/Shard 3 is down.*Start s3r1/);
  await expect(backlog).toContainText("1 piece,");

  await insert();
  await insert();
  await expect(backlog).toContainText("3 pieces,");
  await expect(backlog.getByRole("img")).toHaveAccessibleName(/was [\d.]+ KiB/);
  await expect(ui.panel("Queues").getByRole("row", { name: "Shard 3" })).toContainText("Retrying");
  await expect(ui.panel("Tables")).toContainText("no answer");
  await ui.button("Flush default.events").click();
  await expect(ui.notice).toContainText("Could not flush default.events");
  await ui.inspect("backlog");

  await cluster.shard3.start();
  await expect(backlog).toContainText("nothing is waiting");
  await expect(ui.panel("Shards").getByRole("listitem", { name: "Shard 3" })).toContainText("Healthy");
  await expect(ui.panel("Tables").getByText("4,000", { exact: true })).toBeVisible();
});

test("the keyboard stops, flushes and starts a queue, and keeps its place", async ({ page }) => {
  await ui.button("Flush default.events").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(ui.panel("Status")).toContainText("Sends of default.events are stopped");
  await insert();
  await expect(ui.chart("Backlog")).toContainText("3 pieces,");
  await expect(ui.button("Start default.events")).toBeFocused();

  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await expect(ui.chart("Backlog")).toContainText("nothing is waiting");
  expect(await cluster.sql("SELECT count() FROM events")).toBe("5000");

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(ui.panel("Queues")).toContainText("Up to date");
});

test("a queue's buttons work whatever its table is called", async () => {
  for (const name of ["a/b\\c", ".."]) {
    const table = `\`${name.replace("\\", "\\\\")}\``;
    await cluster.sql(`CREATE TABLE odd_local (id UInt8) ENGINE = Null;
      CREATE TABLE ${table} AS odd_local ENGINE = Distributed(my_cluster, default, odd_local, id);
      INSERT INTO ${table} VALUES (1)`);
    const row = ui.panel("Queues").getByRole("row").filter({ hasText: name });
    await row.getByRole("button", { name: "Flush" }).click();
    await expect(ui.notice).toContainText("has landed");
    await cluster.sql(`DROP TABLE ${table}; DROP TABLE odd_local`);
    await expect(row).toHaveCount(0, { timeout: 30_000 });
  }
});

test("the SQL box shows values as they are, errors, and the start of a long result", async () => {
  const box = ui.panel("SQL");
  await ui.run(
    `SELECT '${MARKUP}' AS \`<b>\`, 18446744073709551615 AS big, NULL AS none, '\\\\N' AS n, ['it\\'s'] AS a`,
  );
  await expect(box.getByRole("cell")).toHaveText([MARKUP, "18446744073709551615", "NULL", "\\N", "['it\\'s']"]);
  await expect(box.getByRole("columnheader").first()).toHaveText("<b>String");
  await ui.inspect("sql");

  await ui.run("SELECT `<script>` FROM events");
  await expect(box.getByRole("alert")).toContainText(/^Code: 47\..*<script>/);

  await ui.run("SELECT number FROM numbers(1000000)");
  await expect(box.getByRole("status")).toContainText("The first 500 rows");

  await ui.run("SELECT 1 AS a FORMAT JSONEachRow");
  await expect(box.getByRole("group", { name: "Result" })).toHaveText('{"a":1}');
});

test("parked rows can be read, replayed, kept and discarded", async ({ page }) => {
  const table = "<i>notes #1?";
  const parked = ui.panel("Parked pieces");
  await cluster.sql(`
    CREATE TABLE notes_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
    CREATE TABLE \`${table}\` (id UInt64, note String) ENGINE = Distributed(my_cluster, default, notes_local, id);
    INSERT INTO \`${table}\` VALUES (0, '${MARKUP}'), (3, 'and another'), (1, 'to be kept')`);
  await expect(ui.panel("Status")).toContainText(`Shards refused 3 rows of default.${table}`);
  await ui.button(`Flush default.${table}`).click();
  await expect(ui.notice).toContainText("which stay parked");
  await ui.button("Replay all").click();
  await expect(ui.notice).toContainText("the shards refused 2 again");
  await ui.button("Dismiss").click();
  await ui.inspect("parked");

  const first = parked.getByRole("row", { name: "Shard 1" });
  await first.getByRole("button", { name: "Show rows" }).click();
  await expect(ui.dialog.getByRole("cell")).toHaveText(["0", MARKUP, "3", "and another"]);
  await ui.inspect("sample");
  await page.keyboard.press("Escape");

  await parked.getByRole("row", { name: "Shard 2" }).getByRole("button", { name: "Discard…" }).click();
  await expect(ui.button("Keep")).toBeFocused();
  await page.keyboard.press("Enter");
  await first.getByRole("button", { name: "Discard…" }).click();
  await ui.button("Discard").click();
  await expect(parked).toContainText("1 row in 1 piece");

  await ui.run("ALTER TABLE notes_local ADD COLUMN note String");
  await expect(parked).toContainText("None.");
  expect(await cluster.sql("SELECT note FROM notes_local")).toBe("to be kept");
});

test.describe("a user who may only read", () => {
  test.use({ httpCredentials: userWith("read") });

  test("sees everything, and is told why a change is refused", async () => {
    await expect(ui.panel("Tables").getByText("5,000", { exact: true })).toBeVisible();
    await ui.button("Stop default.events").click();
    await expect(ui.notice).toContainText(/Could not stop default.events.*admin/);
    await ui.run("DROP TABLE events");
    await expect(ui.panel("SQL").getByRole("alert")).toContainText("ACCESS_DENIED");
  });
});

test("a Kafka source whose broker is away shows as paused", async () => {
  await expect(ui.panel("Kafka sources")).toContainText("None.");
  await cluster.gateway.stop("SIGTERM");
  await cluster.gateway.start(
    `--spring.kafka.bootstrap-servers=127.0.0.1:${UNUSED_PORT}`,
    "--shardgate.kafka.sources[0].topics=clicks",
    "--shardgate.kafka.sources[0].table=default.events",
  );
  await expect(ui.panel("Kafka sources").getByRole("row", { name: "clicks" })).toContainText("Paused");
  await expect(ui.panel("Status")).toContainText(/Reading of clicks is paused.*Topic clicks/s);
  await ui.inspect("kafka");
});

test("a chosen theme outlives a reload", async ({ page }) => {
  await ui.button("Dark theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("the console outlives ZooKeeper, and says when its own gateway is gone", async () => {
  await cluster.core.stop("SIGKILL");
  await insert();
  await expect(ui.panel("Status")).toContainText(/ZooKeeper is out of reach.*Sends to shard 1 fail/s);
  await expect(ui.chart("Backlog")).toContainText("3 pieces,");
  await ui.inspect("no-zookeeper");

  await cluster.gateway.stop("SIGKILL");
  await expect(ui.headline).toHaveText("The gateway does not answer");
  await ui.inspect("no-gateway");

  await cluster.gateway.start();
  await expect(ui.headline).toHaveText("Data is held up");
  await expect(ui.chart("Backlog")).toContainText("3 pieces,");
});
