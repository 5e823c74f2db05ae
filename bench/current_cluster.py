"""ClickHouse 26.7, a `chdb_server.py` for each node. LIBCHDB must name its library, which `.ci/clickhouse` installs."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from cluster import DISTRIBUTED_TABLE, GATEWAY, LOCAL_TABLE, NATIVE_PORT, Cluster
from shardgate_cluster import COLUMNS
from sql import HOST, QueryError, query

DELIVERY_USER = "shardgate"
DELIVERY_PASSWORD = "delivering"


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


def merge_tree_ddl(table: str, fsync: str) -> str:
    """These servers cannot replicate, so the table gets the window that a Replicated one has by default."""
    return (
        f"CREATE TABLE {table} {COLUMNS} ENGINE = MergeTree"
        " PARTITION BY toYYYYMM(event_time) ORDER BY (event_type, event_time) SETTINGS"
        f" non_replicated_deduplication_window = 10000, fsync_after_insert = {fsync}, fsync_part_directory = {fsync}"
    )


def distributed_ddl(sharding_key: str) -> str:
    return (
        f"CREATE TABLE {DISTRIBUTED_TABLE} {COLUMNS}"
        f" ENGINE = Distributed(my_cluster, analytics, events_local, {sharding_key})"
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

    def events_ddl(self, name: str, sharding_key: str) -> list[str]:
        fsync = self.options["fsync"]
        if name != GATEWAY:
            return ["CREATE DATABASE analytics", merge_tree_ddl(LOCAL_TABLE, fsync)]
        return [
            "CREATE DATABASE analytics",
            f"{distributed_ddl(sharding_key)} SETTINGS fsync_after_insert = {fsync}, fsync_directories = {fsync},"
            f" background_insert_batch = {self.options['batch_inserts']}",
        ]

    def is_drained(self) -> bool:
        try:
            return int(query(self.url(GATEWAY), "SELECT sum(data_files) FROM system.distribution_queue")) == 0
        except QueryError:
            return False

    def live_bytes(self, name: str) -> int:
        return int(query(self.url(name), "SELECT sum(bytes_on_disk) FROM system.parts WHERE active"))
