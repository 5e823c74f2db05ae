"""ClickHouse 26.7, a `chdb_server.py` for each node. LIBCHDB must name its library, which `.ci/clickhouse` installs."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from cluster import DISTRIBUTED_TABLE, GATEWAY, LOCAL_TABLE, NATIVE_PORT, Cluster, EarlyCrash
from schema import Schema
from sql import HOST, QueryError, query

DELIVERY_USER = "shardgate"
DELIVERY_PASSWORD = "delivering"
SETTLED_S = 3


def configure_server(cluster: Cluster, name: str) -> list[str]:
    """Writes the server's configuration and returns its command line."""
    if not Path(os.environ.get("LIBCHDB", "")).is_file():
        raise RuntimeError("LIBCHDB names no file; run: export LIBCHDB=$(.ci/clickhouse)")
    shards = "".join(_shard_xml(cluster, replicas) for replicas in cluster.shards)
    config = cluster.node_dir(name) / "config.xml"
    config.write_text(f"""<clickhouse>
  <timezone>UTC</timezone>
  <listen_host>{HOST}</listen_host>
  <http_port>{cluster.port(name)}</http_port>
  <tcp_port>{cluster.port(name, NATIVE_PORT)}</tcp_port>
  <send_crash_reports><enabled>false</enabled></send_crash_reports>
  <background_distributed_schedule_pool_size>16</background_distributed_schedule_pool_size>
  <remote_servers><my_cluster>{shards}</my_cluster></remote_servers>
  <users_config>{config}</users_config>
  <profiles><default/></profiles>
  <users>
    <default><password/><profile>default</profile></default>
    <{DELIVERY_USER}><password>{DELIVERY_PASSWORD}</password><profile>default</profile></{DELIVERY_USER}>
  </users>
</clickhouse>
""")
    script = Path(__file__).resolve().with_name("chdb_server.py")
    return [sys.executable, str(script), str(config), str(cluster.data_dir(name))]


def has_settled(cluster: Cluster, name: str) -> bool:
    """Whether the server is past its first seconds, in which the library sometimes meets a fatal signal."""
    try:
        return int(query(cluster.url(name), "SELECT uptime()", timeout_s=2)) >= SETTLED_S
    except QueryError as error:
        # It may live on for minutes after the signal, and refuse every query.
        if "due to a fatal error" in str(error) or name not in cluster.pids():
            raise EarlyCrash(str(error)) from error
        return False


def merge_tree_ddl(table: str, schema: Schema, fsync: str) -> str:
    """These servers cannot replicate, so the table gets the window that a Replicated one has by default."""
    return (
        f"CREATE TABLE {table} {schema.columns} ENGINE = MergeTree {schema.keys} SETTINGS"
        f" non_replicated_deduplication_window = 10000, fsync_after_insert = {fsync}, fsync_part_directory = {fsync}"
    )


def distributed_ddl(schema: Schema) -> str:
    return (
        f"CREATE TABLE {DISTRIBUTED_TABLE} {schema.columns}"
        f" ENGINE = Distributed(my_cluster, analytics, events_local, {schema.sharding_key})"
    )


def _shard_xml(cluster: Cluster, replicas: list[str]) -> str:
    ports = (cluster.port(name, NATIVE_PORT) for name in replicas)
    members = "".join(f"<replica><host>{HOST}</host><port>{port}</port></replica>" for port in ports)
    return f"<shard>{members}</shard>"


class CurrentCluster(Cluster):
    """`my_cluster`, and a gateway that is a ClickHouse server outside every shard."""

    foreground_setting = "distributed_foreground_insert"
    default_replicas = 1
    option_defaults = {
        "batch_inserts": "1",  # background_insert_batch
        "fsync": "0",  # of queue files and parts, with their folders
    }

    def needs_zookeeper(self) -> bool:
        return False

    def configure(self, name: str) -> list[str]:
        return configure_server(self, name)

    def is_ready(self, name: str) -> bool:
        return has_settled(self, name)

    def ddl(self, name: str, schema: Schema) -> list[str]:
        fsync = self.options["fsync"]
        if name != GATEWAY:
            return ["CREATE DATABASE analytics", merge_tree_ddl(LOCAL_TABLE, schema, fsync)]
        return [
            "CREATE DATABASE analytics",
            f"{distributed_ddl(schema)} SETTINGS fsync_after_insert = {fsync}, fsync_directories = {fsync},"
            f" background_insert_batch = {self.options['batch_inserts']}",
        ]

    def is_drained(self) -> bool:
        try:
            return int(query(self.url(GATEWAY), "SELECT sum(data_files) FROM system.distribution_queue")) == 0
        except QueryError:
            return False

    def live_bytes(self, name: str) -> int:
        return int(query(self.url(name), "SELECT sum(bytes_on_disk) FROM system.parts WHERE active"))
