import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ConsolePage } from "./console-page.js";
import { LoadBalancer } from "./load-balancer.js";
import { FOLDER, JAVA, PORT, ROOT, Server } from "./server.js";

const USER = { username: "default", password: "" };
const CONFIGURATION = join(FOLDER, "clickhouse.xml");
const CREATE =
  "CREATE TABLE shop.ids (id UInt64) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 1000";

const clickHouse = new Server("clickhouse", PORT + 8, () => [
  ...["python3", join(ROOT, "bench/chdb_server.py")],
  ...[CONFIGURATION, join(FOLDER, "clickhouse")],
]);
const link = new LoadBalancer(PORT + 11, [clickHouse.url]);
const gateway = new Server("gateway", PORT + 10, () => [
  ...JAVA,
  ...["-jar", join(ROOT, "gateway-app/target/gateway-app-exec.jar")],
  `--server.port=${PORT + 10}`,
  `--shardgate.data-dir=${join(FOLDER, "gateway")}`,
  `--shardgate.clickhouse.urls=${link.url}`,
]);

test.skip(!process.env.LIBCHDB, "LIBCHDB is not set. .ci/clickhouse prints its value");

test.beforeAll(async () => {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(
    CONFIGURATION,
    `<clickhouse>
      <http_port>${PORT + 8}</http_port>
      <tcp_port>${PORT + 9}</tcp_port>
      <send_crash_reports><enabled>false</enabled></send_crash_reports>
      <users_config>${CONFIGURATION}</users_config>
      <profiles><default/></profiles>
      <users><default><password/><profile>default</profile></default></users>
    </clickhouse>`,
  );
  clickHouse.launch();
  await Promise.all([clickHouse.awaitAnswer("/ping"), link.start(), gateway.start()]);
});

test.afterAll(async () => {
  link.stop();
  await Promise.all([gateway.stop("SIGKILL"), clickHouse.stop("SIGKILL")]);
});

test("in front of ClickHouse, SQL passes through and a batch in doubt can be settled", async ({ page }) => {
  const ui = new ConsolePage(page, gateway.url);
  await ui.open(gateway.url);
  await ui.run(`CREATE DATABASE shop; ${CREATE}; USE shop; SET max_threads = 3`);
  await ui.run("SELECT currentDatabase(), getSetting('max_threads'), $$;$$");
  await expect(ui.panel("SQL").getByRole("cell")).toHaveText(["shop", "3", ";"]);
  await expect(ui.panel("Tables").getByRole("row", { name: "shop.ids" })).toContainText("Accepted");

  // No insert gets an answer, and meanwhile the table is replaced by one that cannot say what it had.
  link.cuts = (url) => url.includes("INSERT");
  await ui.run("INSERT INTO ids VALUES (1), (2)");
  await expect(ui.panel("Queues")).toContainText("Retrying");
  await clickHouse.sql(CREATE.replace("CREATE", "CREATE OR REPLACE"), USER);
  link.cuts = () => false;
  await expect(ui.panel("Status")).toContainText("ClickHouse may or may not have 2 rows of shop.ids");
  await ui.button("Show batches").click();
  await expect(ui.button("Resend…")).toBeVisible();
  await ui.inspect("in-doubt");

  await ui.button("Resend…").click();
  await ui.button("Resend").click();
  await expect(ui.notice).toContainText("has taken 2 rows");
  await expect(ui.panel("In doubt").getByRole("table")).toHaveCount(0);
  expect(await clickHouse.sql("SELECT count() FROM shop.ids", USER)).toBe("2");
  expect(ui.faults).toEqual([]);
});
