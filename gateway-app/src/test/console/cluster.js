import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { LoadBalancer } from "./load-balancer.js";
import { FOLDER, JAVA, PORT, ROOT, Server } from "./server.js";

const DEFINITION = ["shardgate.cluster.shard-weights=1,1,1", "shardgate.cluster.revision=1"];
const PASSWORD = "only for this test";
const ROLES = { admin: "admin", reader: "read", team: "admin" };
const SECURITY = [
  "shardgate.security.cluster-secret=a-secret-that-is-only-for-this-test",
  "shardgate.security.users.team.tables=team.*",
  ...Object.entries(ROLES).flatMap(([user, role]) => [
    `shardgate.security.users.${user}.roles=${role}`,
    `shardgate.security.users.${user}.password-hash=${createHash("sha256").update(PASSWORD).digest("hex")}`,
  ]),
];

/** @param {keyof typeof ROLES} username */
export const user = (username) => ({ username, password: PASSWORD });

/**
 * Three shards and two gateways behind a load balancer. They are in three processes, so that a shard, ZooKeeper and a
 * gateway can each be stopped.
 */
export class Cluster {
  /** ZooKeeper, shards 1 and 2, and the first gateway. */
  core = new Server("core", PORT, () => [
    ...JAVA,
    ...["-jar", join(ROOT, "local-cluster/target/local-cluster.jar"), "up"],
    ...["--shards=2", "--replicas=1", `--port=${PORT}`, `--data=${join(FOLDER, "core")}`],
    ...[...DEFINITION, ...SECURITY].map((property) => `--property=${property}`),
  ]);
  shard3 = this.#app("shard-node-app", PORT + 3, ["shardgate.node.shard=3", "shardgate.node.replica=s3r1"]);
  gateway = this.#app("gateway-app", PORT + 4, DEFINITION);
  balancer = new LoadBalancer(PORT + 5, [this.core.url, this.gateway.url]);

  /** It is launched by the test that needs it. */
  kafka = new Server("kafka", PORT + 6, () => [
    ...JAVA,
    ...["-cp", readFileSync(join(ROOT, "gateway-app/target/broker.classpath"), "utf8")],
    join(ROOT, "gateway-app/src/test/console/kafka/Broker.java"),
    ...[join(FOLDER, "kafka"), String(PORT + 6), String(PORT + 7)],
  ]);

  async start() {
    mkdirSync(FOLDER, { recursive: true });
    await this.core.start();
    await expect.poll(() => this.#zooKeeper()).toBeDefined();
    await Promise.all([this.shard3.start(), this.gateway.start(), this.balancer.start()]);
  }

  async stop() {
    this.balancer.stop();
    await Promise.all([this.core, this.shard3, this.gateway, this.kafka].map((server) => server.stop("SIGKILL")));
  }

  /**
   * @param {string} script
   * @param {Server} gateway
   */
  sql(script, gateway = this.gateway) {
    return gateway.sql(script, user("admin"));
  }

  #zooKeeper() {
    return readFileSync(this.core.log, "utf8").match(/^ +zookeeper +(\S+)$/m)?.[1];
  }

  /**
   * @param {string} module
   * @param {number} port
   * @param {string[]} properties
   */
  #app(module, port, properties) {
    return new Server(module, port, () => [
      ...JAVA,
      ...["-jar", join(ROOT, `${module}/target/${module}-exec.jar`)],
      `--server.port=${port}`,
      `--shardgate.data-dir=${join(FOLDER, module)}`,
      `--shardgate.zookeeper.connect=${this.#zooKeeper()}`,
      ...[...properties, ...SECURITY].map((property) => `--${property}`),
    ]);
  }
}
