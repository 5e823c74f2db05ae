"""Shardgate's gateways in front of ClickHouse 26.7, whose servers and tables are those of `current_cluster.py`."""

from __future__ import annotations

import http.client
import json
from contextlib import closing

from cluster import GATEWAY, HTTP_RELAY, LOCAL_TABLE
from current_cluster import (
    DELIVERY_PASSWORD,
    DELIVERY_USER,
    configure_server,
    distributed_ddl,
    has_settled,
    merge_tree_ddl,
)
from schema import EVENTS, Schema
from shardgate_cluster import ShardgateCluster
from sql import HOST, query

VIEW_TARGET = "analytics.events_copy"


class FrontedCluster(ShardgateCluster):
    default_replicas = 1
    further_faults = ("stall-gateway", "stall-replica", "cut-replica", "mute-replica", "isolate-gateway")
    option_defaults = {
        "project": ShardgateCluster.option_defaults["project"],
        "java_options": ShardgateCluster.option_defaults["java_options"],
        "fsync": "0",  # of ClickHouse's parts, with their folders. The gateways always fsync their queues
    }

    def needs_zookeeper(self) -> bool:
        return len(self.gateways) > 1

    def configure(self, name: str) -> list[str]:
        if name in self.replicas:
            return configure_server(self, name)
        if name in self.gateways:
            urls = (f"http://{HOST}:{self.relayed_port(each, HTTP_RELAY, each)}" for each in self.replicas)
            own = {
                "clickhouse.urls": ",".join(urls),
                "clickhouse.cluster": "my_cluster",
                "clickhouse.user": DELIVERY_USER,
                "clickhouse.password": DELIVERY_PASSWORD,
            }
            return self.app_command(name, "gateway-app", own)
        return super().configure(name)

    def ddl(self, name: str, schema: Schema) -> list[str]:
        if name not in self.replicas:
            return []
        local = merge_tree_ddl(LOCAL_TABLE, schema, self.options["fsync"])
        return ["CREATE DATABASE analytics", local, distributed_ddl(schema)]

    def create_view(self) -> None:
        view = f"CREATE MATERIALIZED VIEW analytics.copying TO {VIEW_TARGET} AS SELECT * FROM {LOCAL_TABLE}"
        for name in self.replicas:
            query(self.url(name), merge_tree_ddl(VIEW_TARGET, EVENTS, self.options["fsync"]))
            query(self.url(name), view)
        self.view_target = VIEW_TARGET

    def is_drained(self) -> bool:
        queued = "SELECT count() FROM system.distribution_queue WHERE data_files > in_doubt_files + parked_files"
        return self._finds_none(GATEWAY, queued)

    def held_rows(self, state: str) -> list[list[bytes]]:
        return [
            self._read(GATEWAY, f"/api/v1/parked/{batch['id']}/rows?format=TabSeparated").splitlines()
            for batch in json.loads(self._read(GATEWAY, "/api/v1/parked"))
            if batch["state"] == state
        ]

    def is_ready(self, name: str) -> bool:
        return has_settled(self, name) if name in self.replicas else super().is_ready(name)

    def _read(self, gateway: str, route: str) -> bytes:
        with closing(http.client.HTTPConnection(HOST, self.port(gateway), timeout=60)) as connection:
            connection.request("GET", route)
            response = connection.getresponse()
            if response.status != http.client.OK:
                raise RuntimeError(f"{gateway} answers {route} with {response.status}: {response.read()!r}")
            return response.read()
