"""ClickHouse 18.16 and ZooKeeper, from Debian's clickhouse-server and zookeeper packages.

The environment variable CLICKHOUSE_SERVER overrides where the server is found.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

import zookeeper
from cluster import DISTRIBUTED_TABLE, GATEWAY, LOCAL_TABLE, NATIVE_PORT, ZOOKEEPER, Cluster
from programs import find_program
from schema import Schema
from sql import HOST, QueryError, query

INTERSERVER_PORT = 2


class PeerCluster(Cluster):
    """`my_cluster`, and a gateway that is a ClickHouse server outside every shard."""

    foreground_setting = "insert_distributed_sync"
    option_defaults = {
        "batch_inserts": "0",  # distributed_directory_monitor_batch_inserts
        "zookeeper_timeout_ms": "30000",  # how long a killed replica stays registered
    }

    def configure(self, name: str) -> list[str]:
        return zookeeper.configure(self) if name == ZOOKEEPER else self._configure_server(name)

    def ddl(self, name: str, schema: Schema) -> list[str]:
        if name == GATEWAY:
            table = DISTRIBUTED_TABLE
            engine = f"Distributed(my_cluster, analytics, events_local, {schema.sharding_key})"
        else:
            table = LOCAL_TABLE
            shard = name.partition("r")[0]
            engine = f"ReplicatedMergeTree('/clickhouse/tables/{shard}/events_local', '{name}') {schema.keys}"
        # LowCardinality is experimental in 18.16, so such columns are plain strings.
        columns = re.sub(r"LowCardinality\((\w+)\)", r"\1", schema.columns)
        return ["CREATE DATABASE analytics", f"CREATE TABLE {table} {columns} ENGINE = {engine}"]

    def is_drained(self) -> bool:
        return not self.queue_files() and all(map(self._is_caught_up, self.replicas))

    def live_bytes(self, name: str) -> int:
        return int(query(self.url(name), "SELECT sum(bytes_on_disk) FROM system.parts WHERE active"))

    def is_ready(self, name: str) -> bool:
        return zookeeper.is_ready(self) if name == ZOOKEEPER else super().is_ready(name)

    def queue_files(self) -> list[Path]:
        """The gateway's unsent pieces. 18.16 has no system.distribution_queue."""
        return list((self.data_dir(GATEWAY) / "data/analytics/events_all").glob("*/*.bin"))

    def _is_caught_up(self, name: str) -> bool:
        behind = (
            "SELECT count() FROM system.replicas"
            " WHERE is_readonly OR inserts_in_queue > 0 OR (log_max_index > 0 AND log_pointer <= log_max_index)"
        )
        try:
            return int(query(self.url(name), behind, timeout_s=5)) == 0
        except QueryError:
            return False

    def _configure_server(self, name: str) -> list[str]:
        folder = self.node_dir(name)
        (folder / "users.xml").write_text(self._users_xml())
        (folder / "config.xml").write_text(self._config_xml(name))
        server = os.environ.get("CLICKHOUSE_SERVER") or find_program("clickhouse-server")
        return [server, f"--config-file={folder / 'config.xml'}"]

    def _users_xml(self) -> str:
        setting = "distributed_directory_monitor_batch_inserts"
        return f"""<yandex>
  <profiles><default><{setting}>{self.options["batch_inserts"]}</{setting}></default></profiles>
  <users><default>
    <password></password><networks><ip>{HOST}</ip></networks>
    <profile>default</profile><quota>default</quota>
  </default></users>
  <quotas><default></default></quotas>
</yandex>
"""

    def _config_xml(self, name: str) -> str:
        shards = "".join(map(self._shard_xml, self.shards))
        timeout_ms = int(self.options["zookeeper_timeout_ms"])
        return f"""<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>{HOST}</listen_host>
  <http_port>{self.port(name)}</http_port>
  <tcp_port>{self.port(name, NATIVE_PORT)}</tcp_port>
  <interserver_http_host>{HOST}</interserver_http_host>
  <interserver_http_port>{self.port(name, INTERSERVER_PORT)}</interserver_http_port>
  <path>{self.data_dir(name)}/</path>
  <tmp_path>{self.data_dir(name)}/tmp/</tmp_path>
  <users_config>users.xml</users_config>
  <default_profile>default</default_profile>
  <timezone>UTC</timezone>
  <max_concurrent_queries>100</max_concurrent_queries>
  <mark_cache_size>5368709120</mark_cache_size>
  <remote_servers><my_cluster>{shards}</my_cluster></remote_servers>
  <zookeeper>
    <node><host>{HOST}</host><port>{self.port(ZOOKEEPER)}</port></node>
    <session_timeout_ms>{timeout_ms}</session_timeout_ms>
    <operation_timeout_ms>{min(timeout_ms, 10000)}</operation_timeout_ms>
  </zookeeper>
</yandex>
"""

    def _shard_xml(self, replicas: list[str]) -> str:
        members = "".join(
            f"<replica><host>{HOST}</host><port>{self.port(name, NATIVE_PORT)}</port></replica>" for name in replicas
        )
        return f"<shard><internal_replication>true</internal_replication>{members}</shard>"
