import { expect, test } from "@playwright/test";
import { Cluster, user } from "./cluster.js";
import { ConsolePage } from "./console-page.js";

const MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>";

const ENDLESS = "SELECT sum(cityHash64(number)) FROM numbers(1000000000000)";

const cluster = new Cluster();
/** @type {ConsolePage} */
let ui;
let nextUser = 1_000_000;

// One cluster's story, from its first table to its end. The browser reaches its two gateways by turns.
test.describe.configure({ mode: "serial" });
test.use({ httpCredentials: user("admin") });
test.beforeAll(() => cluster.start());
test.afterAll(() => cluster.stop());

test.beforeEach(async ({ page }) => {
  ui = new ConsolePage(page, cluster.balancer.url);
  await ui.open(cluster.balancer.url);
});
test.afterEach(() => expect(ui.faults).toEqual([]));

/** Inserts 1,000 new rows. */
function insert(gateway = cluster.gateway) {
  nextUser += 1000;
  return cluster.sql(`INSERT INTO events SELECT now(), number + ${nextUser}, 'click' FROM numbers(1000)`, gateway);
}

test("a browser at / finds the console, which leads an empty cluster to its first rows", async ({ page }) => {
  await expect(page).toHaveURL(/\/console\/$/);
  await expect(ui.headline).toHaveText("Ready for a first table");
  await expect(ui.panel("Shards")).toContainText("3 of 3 replicas up");
  await expect(ui.panel("Gateways")).toContainText("2 of 2 gateways up");
  await ui.inspect("empty");

  await ui.button("Start with an example").click();
  await page.keyboard.press("Control+Enter");

  await expect(ui.headline).toHaveText("Data is flowing");
  await expect(ui.panel("Tables").getByText("1,000", { exact: true })).toBeVisible();
  await expect(ui.chart("Ingest rate").getByRole("img")).toHaveAccessibleName(/was [1-9]/);
});

test("the backlog rises while a shard is down, and drains when it is back", async () => {
  const backlog = ui.chart("Backlog");
  await cluster.shard3.stop("SIGTERM");
  await insert();
  await expect(ui.headline).toHaveText("Data is held up");
  await expect(ui.panel("Status")).toContainText(/Shard 3 is down.*Start s3r1/);
  await expect(backlog).toContainText("1 piece,");

  await insert();
  await insert(cluster.core);
  await expect(backlog).toContainText("3 pieces,");
  await expect(ui.panel("Gateways").getByRole("listitem")).toContainText(["1 piece queued", "2 pieces queued"]);
  await expect(backlog.getByRole("img")).toHaveAccessibleName(/was [\d.]+ KiB/);
  await expect(ui.panel("Queues").getByRole("row", { name: "Shard 3" })).toContainText(["Retrying", "Retrying"]);
  await expect(ui.panel("Tables")).toContainText("no answer");
  await ui.button("Flush default.events").click();
  await expect(ui.notice).toContainText("Could not flush default.events");
  await ui.inspect("backlog");

  await cluster.shard3.start();
  await expect(backlog).toContainText("nothing is waiting");
  await expect(ui.panel("Shards").getByRole("listitem", { name: "Shard 3" })).toContainText("Healthy");
  await expect(ui.panel("Tables").getByText("4,000", { exact: true })).toBeVisible();
  await expect(ui.notice).toHaveCount(0);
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

test("a table can be stopped before its first insert, and a double click does not start it again", async ({ page }) => {
  await cluster.sql(`CREATE DATABASE team;
    CREATE TABLE team.orders_local (id UInt64, price Float64) ENGINE = MergeTree ORDER BY id
      SETTINGS non_replicated_deduplication_window = 10;
    CREATE TABLE team.orders AS team.orders_local ENGINE = Distributed(my_cluster, team, orders_local, id)`);
  const row = ui.panel("Queues").getByRole("row", { name: "team.orders" });
  /** @type {string[]} */
  const commands = [];
  page.on("request", (request) => request.method() === "POST" && commands.push(request.url().replace(/.*\//, "")));

  await ui.doubleClick(ui.button("Stop team.orders"), ui.button("Start team.orders"));
  await ui.button("Flush team.orders").click();
  await expect(ui.notice).toContainText("has landed");
  expect(commands).toEqual(["stop", "flush"]);
  await expect(row).toContainText("Stopped");

  await ui.button("Start team.orders").click();
  await expect(row).toContainText("Up to date");
});

test("a retried block is counted in rows, and a window without an age has no time limit", async ({ page }) => {
  const block = "INSERT INTO team.orders SETTINGS insert_deduplication_token = 'a' SELECT number, 1 FROM numbers(700)";
  await cluster.sql(`${block}; ${block}; SYSTEM FLUSH DISTRIBUTED team.orders`);
  await page.reload();
  const row = ui.panel("Tables").getByRole("row", { name: "team.orders_local" });
  await expect(row.getByRole("cell").last()).toHaveText("700 rows");
  await expect(row).toContainText("No time limit");
});

test("a notice of a lost connection is in plain words, covers nothing, and ends with its cause", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await expect(ui.button("Flush team.orders")).toBeVisible();
  cluster.balancer.cuts = () => true;
  await ui.button("Flush team.orders").click();
  await expect(ui.notice).toContainText("Could not flush team.orders. The connection to the gateway failed.");
  await expect(ui.notice).toBeInViewport();
  await expect(ui.notice).toHaveCSS("position", "static");
  await ui.button("Run").click();
  await expect(ui.panel("SQL").getByRole("alert")).toHaveText("The connection to the gateway failed.");
  await expect(ui.headline).toHaveText("The gateway does not answer");

  cluster.balancer.cuts = () => false;
  await expect(ui.headline).not.toHaveText("The gateway does not answer");
  await expect(ui.notice).toHaveCount(0);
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

  await ui.run("SELECT `<script>` FROM events");
  await expect(box.getByRole("alert")).toContainText(/^Code: 47\..*<script>/);

  await ui.run("SELECT number FROM numbers(1000000)");
  await expect(box.getByRole("status")).toContainText("The first 500 rows");

  await ui.run("SELECT 1 AS a FORMAT JSONEachRow");
  await expect(box.getByRole("group", { name: "Result" })).toHaveText('{"a":1}');
});

test("the SQL box knows strings from statements, and keeps USE, SET and its text through a reload", async ({
  page,
}) => {
  const box = ui.panel("SQL");
  const query = "SELECT 'a;b', currentDatabase(), {n:UInt8}, count() FROM orders -- c; d";
  await ui.run("USE team; SET param_n = 7");
  await ui.run(query);
  await expect(box.getByRole("cell")).toHaveText(["a;b", "team", "7", "700"]);

  await page.reload();
  await expect(page.getByRole("textbox")).toHaveValue(query);
  await ui.button("Run").click();
  await expect(box.getByRole("cell")).toHaveText(["a;b", "team", "7", "700"]);

  await ui.inspect("sql");

  await ui.run("USE nowhere");
  await expect(box.getByRole("alert")).toContainText("UNKNOWN_DATABASE");
  await ui.button("Forget USE team").click();
  await ui.run("SELECT currentDatabase(), {n:UInt8}");
  await expect(box.getByRole("cell")).toHaveText(["default", "7"]);
});

test("a link to a panel scrolls to it, and a result comes into view", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 500 });
  for (const { hash, name } of [
    { hash: "parked", name: "Parked pieces" },
    { hash: "sql", name: "SQL" },
  ]) {
    await page.goto("about:blank");
    await page.goto(`${cluster.balancer.url}/console/#${hash}`);
    await expect(ui.panel("Tables")).toContainText("700 rows");
    await expect(ui.panel(name)).toBeInViewport({ ratio: 0.99 });
  }
  await ui.run("SELECT number FROM numbers(8)");
  await expect(ui.panel("SQL").getByRole("group", { name: "Result" })).toBeInViewport({ ratio: 0.99 });
});

test("a query can be cancelled, and another user's can be killed", async ({ page }) => {
  const running = ui.panel("Running queries");
  await page.getByRole("textbox").fill(ENDLESS);
  await ui.button("Run").click();
  await expect(running.getByRole("row", { name: ENDLESS })).toContainText("admin");
  await ui.button("Cancel").click();
  await expect(ui.panel("SQL").getByRole("status")).toContainText("Cancelled");
  // Its own time limit would end it after a minute.
  await expect(running).not.toContainText(ENDLESS, { timeout: 30_000 });

  const answer = cluster.core.attempt(ENDLESS, user("reader"));
  await running.getByRole("row", { name: "reader" }).getByRole("button", { name: "Kill…" }).click();
  await ui.button("Kill").click();
  expect((await answer).output).toContain("QUERY_WAS_CANCELLED");
});

test("failures are listed by user and table, and skipped rows can be read, downloaded and discarded", async () => {
  for (const [i, gateway] of [cluster.core, cluster.gateway].entries()) {
    const bad = `INSERT INTO team.orders FORMAT CSV\n1000,1\nx,${i}\n1001,cheap\n`;
    await gateway.attempt(bad, user("team"));
    await gateway.sql(bad, user("team"), { input_format_allow_errors_num: "5" });
  }
  const failure = ui.panel("Failures").getByRole("row", { name: /^team .*team\.orders/ });
  await expect(failure.getByRole("cell").nth(3)).toHaveText("2");
  await expect(failure).toContainText("CANNOT_PARSE");
  await expect(ui.panel("Failures")).not.toContainText("Not signed in");

  const skipped = ui.panel("Skipped rows");
  await expect(skipped).toContainText("4 bad rows");
  await ui.button("Show inserts").click();
  await expect(ui.button("Show rows")).toHaveCount(2);
  await ui.inspect("skipped");
  await ui.button("Show rows").first().click();
  await expect(ui.dialog.getByRole("row")).toContainText(["As sent", "x,1", "1001,cheap"]);
  expect(await ui.download()).toBe("x,1\n1001,cheap\n");
  await ui.button("Close").click();

  await ui.button("Discard…").first().click();
  await ui.button("Discard").click();
  await expect(skipped).toContainText("2 bad rows");
  await ui.button("Discard all…").click();
  await ui.button("Discard").click();
  await expect(skipped).toContainText("None.");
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
  await ui.button("Show pieces").click();

  const first = parked.getByRole("row", { name: "Shard 1" });
  await first.getByRole("button", { name: "Show rows" }).click();
  await expect(ui.dialog.getByRole("cell")).toHaveText(["0", MARKUP, "3", "and another"]);
  await ui.inspect("sample");
  await page.keyboard.press("Escape");

  await parked.getByRole("row", { name: "Shard 2" }).getByRole("button", { name: "Discard…" }).click();
  await expect(ui.button("Keep")).toBeFocused();
  await page.keyboard.press("Enter");
  await ui.doubleClick(first.getByRole("button", { name: "Discard…" }), ui.button("Discard"));
  await ui.button("Discard").click();
  await expect(parked).toContainText("1 row in 1 piece");

  await ui.run("ALTER TABLE notes_local ADD COLUMN note String");
  await expect(parked).toContainText("None.");
  expect(await cluster.sql("SELECT note FROM notes_local")).toBe("to be kept");
});

test("many parked pieces hide no other table's, and are paged and discarded together", async () => {
  const parked = ui.panel("Parked pieces");
  const many = parked.getByRole("row", { name: "default.many" });
  await cluster.sql(`
    CREATE TABLE many (id UInt64, tag UInt8) ENGINE = Distributed(my_cluster, default, notes_local, id);
    CREATE TABLE team.few (id UInt64, ratio Float64) ENGINE = Distributed(my_cluster, team, orders_local, id)`);
  for (const gateway of [cluster.core, cluster.gateway]) {
    const inserts = [1, 2, 3, 4].map((tag) => `INSERT INTO many VALUES (0, ${tag}), (1, ${tag}), (2, ${tag})`);
    await cluster.sql(inserts.join(";"), gateway);
  }
  await cluster.sql("INSERT INTO team.few VALUES (1, nan)");
  await expect(many).toContainText(/24 pieces.*tag/);
  await expect(parked.getByRole("row", { name: "team.few" })).toContainText(/1 piece.*ratio/);

  await many.getByRole("button", { name: "Show pieces" }).click();
  await expect(ui.button("Show rows")).toHaveCount(10);
  await ui.button("Next").click();
  await ui.button("Next").click();
  await expect(parked).toContainText("Page 3 of 3");
  await expect(ui.button("Show rows")).toHaveCount(4);
  await ui.inspect("parked");

  await many.getByRole("button", { name: "Discard all…" }).click();
  await expect(ui.dialog).toContainText("Discard 24 rows of default.many?");
  await cluster.sql("INSERT INTO many VALUES (0, 5)");
  await expect(parked).toContainText("26 pieces");
  await ui.button("Discard").click();
  await expect(ui.notice).toContainText("Discarded 24 rows");
  await expect(many).toContainText("1 piece");
  await expect(ui.button("Show rows")).toHaveCount(1);
  await ui.button("Discard…").click();
  await ui.button("Discard").click();
  await expect(many).toHaveCount(0);
});

test.describe("a user who is limited to some tables", () => {
  test.use({ httpCredentials: user("team") });

  test("has a working console of just those", async ({ page }) => {
    await expect(ui.panel("Status")).toContainText("Shards refused 1 row of team.few");
    await expect(ui.panel("Tables")).toContainText(/team\.orders_local.*701/);
    await expect(ui.panel("Failures")).toContainText("team.orders");
    await expect(page.locator("main .failure")).toHaveCount(0);
    await expect(page.locator("main")).not.toContainText("default.");
    await ui.button("Flush team.orders").click();
    await expect(ui.notice).toContainText("has landed");

    await ui.button("Show pieces").click();
    await ui.button("Show rows").click();
    cluster.balancer.cuts = (url) => url.endsWith("/rows");
    await ui.button("Download all").click();
    await expect(ui.dialog).toContainText("Could not download the rows. The connection to the gateway failed.");
    cluster.balancer.cuts = () => false;
    expect(JSON.parse(await ui.download())).toMatchObject({ ratio: "nan" });
    await ui.button("Close").click();

    await ui.button("Discard all…").click();
    await ui.button("Discard").click();
    await expect(ui.headline).toHaveText("Nothing is held up");
    await ui.inspect("limited");
  });
});

test.describe("a user who may only read", () => {
  test.use({ httpCredentials: user("reader") });

  test("sees everything, and is told why a change is refused", async () => {
    await expect(ui.panel("Tables")).toContainText(/default\.events_local.*team\.orders_local/);
    await ui.button("Stop default.events").click();
    await expect(ui.notice).toContainText(/Could not stop default.events.*admin/);
    await ui.run("DROP TABLE events");
    await expect(ui.panel("SQL").getByRole("alert")).toContainText("ACCESS_DENIED");
  });
});

test("a gateway that does not answer is named, and a Kafka source shows what it reads", async () => {
  const kafka = ui.panel("Kafka sources");
  const topic = kafka.getByRole("row", { name: "clicks" }).getByRole("cell");
  const click = (/** @type {unknown} */ id) => JSON.stringify({ user_id: id, event_type: "kafka" });
  await expect(kafka).toContainText("None.");
  await cluster.gateway.stop("SIGKILL");
  await expect(ui.panel("Status")).toContainText(`Gateway ${cluster.gateway.address} does not answer`);
  await expect(ui.panel("Gateways").getByRole("listitem")).toContainText(["Up", "No answer"]);

  cluster.kafka.launch();
  await cluster.gateway.start(
    `--spring.kafka.bootstrap-servers=${cluster.kafka.address}`,
    "--shardgate.kafka.sources[0].dead-letter-topic=clicks.dead",
    "--shardgate.kafka.sources[0].topics=clicks",
    "--shardgate.kafka.sources[0].table=default.events",
  );
  cluster.kafka.write(click(1), click("two"), click(3), click(4));
  await expect(topic).toHaveText([/into default.events/, "Reading", "2", "0", "3", "1"]);

  await cluster.sql("RENAME TABLE events TO away");
  cluster.kafka.write(click(5));
  await expect(ui.panel("Status")).toContainText(/Reading of clicks is paused.*default.events/s);
  await expect(kafka.getByRole("row", { name: "Partition 0" })).toContainText("Paused");
  await ui.inspect("kafka");

  await cluster.sql("RENAME TABLE away TO events");
  await expect(topic).toHaveText([/into default.events/, "Reading", "2", "0", "4", "1"]);
  await cluster.kafka.stop("SIGKILL");
});

test("a chosen theme outlives a reload", async ({ page }) => {
  await ui.button("Dark theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("the console outlives ZooKeeper, and says when its last gateway is gone", async () => {
  await expect(ui.panel("Shards")).toBeVisible();
  await cluster.core.stop("SIGKILL");
  await insert();
  await expect(ui.panel("Status")).toContainText(/ZooKeeper is out of reach.*Sends to shard 1 fail/s);
  await expect(ui.chart("Backlog")).toContainText("3 pieces,");

  await cluster.gateway.stop("SIGKILL");
  await expect(ui.headline).toHaveText("The gateway does not answer");
  await expect(ui.chart("Backlog")).toContainText("3 pieces,");
  await ui.inspect("no-gateway");
});
