"""Checks that a node can hold very many block IDs, and measures what they cost small inserts.

With that many IDs, nodes must take inserts within 30 s of a `kill -9` and catch retries of the first and the last IDs.
So must a replica that starts on an empty folder, once its peers are stopped. ZooKeeper must stay under 100 MB
throughout. The nodes' heap is that of `--option java_options`, 512 MiB unless given. Without `--window` the table sets
none and keeps every ID for an hour, so the run must end within one. Exits with 1 if a claim fails.
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import events
import systems
import usage
import zookeeper
from cluster import DISTRIBUTED_TABLE, GATEWAY, LOCAL_TABLE, Cluster, wait_until
from load import send_all
from polling import polling
from readback import count_rows
from shardgate_cluster import ShardgateCluster
from sql import QueryError, query, request_target

BLOCKS_PER_INSERT = 100_000
"""The most that an insert may have."""
MOST_COST = 0.2
MOST_RESTART_S = 30
MOST_ZOOKEEPER_BYTES = 100_000_000
PATIENCE_S = 1800
INSERT = f"INSERT INTO {DISTRIBUTED_TABLE} FORMAT JSONEachRow"
SMALLEST_ROW = (events.START_TIME, 0, "", "", 0, "")


def send_blocks(url: str, table: str, number: int, blocks: int) -> None:
    """One insert with a block for each row. Through a gateway, every shard records each block's token."""
    settings = {
        "insert_deduplication_token": f"fill-{number}",
        "max_insert_block_size": "1",
        "min_insert_block_size_rows": "1",
        ShardgateCluster.foreground_setting: "1",
    }
    body = events.row_binary([SMALLEST_ROW]) * blocks
    query(url, f"INSERT INTO {table} FORMAT RowBinary", body, settings, PATIENCE_S)


def fill(cluster: Cluster, ids: int, table: str = DISTRIBUTED_TABLE, blocks: int = BLOCKS_PER_INSERT) -> int:
    """Gives every shard at least so many IDs, in inserts of so many blocks. Returns the number of inserts."""
    inserts = -(-ids // blocks)

    def send(number: int) -> None:
        send_blocks(cluster.url(GATEWAY), table, number, blocks)

    # With two at once the gateway parses while a node commits. The first and the last go alone, to hold the end IDs.
    send(0)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(send, range(1, inserts - 1)))
    if inserts > 1:
        send(inserts - 1)
    return inserts


def inserts_per_second(cluster: Cluster, bodies: Iterator[bytes], inserts: int) -> float:
    """The median of three rounds, each until every replica has its rows. Two rounds before those warm up."""
    rates = []
    for _ in range(5):
        result = send_all(cluster.port(GATEWAY), request_target(INSERT), islice(bodies, inserts), 32, seconds=600)
        if result.failures or not cluster.drain(600):
            raise RuntimeError(f"the inserts did not land: {list(result.failures.values())[:1]}")
        rates.append(inserts / (time.monotonic() - result.started_at))
    return statistics.median(rates[2:])


class Trial:
    """Each step adds its figures to the report, and says which of its claims hold."""

    def __init__(self, cluster: ShardgateCluster, ids: int, window: int | None) -> None:
        self.report: dict[str, object] = {"options": cluster.options, "window": window}
        self.claims: dict[str, bool] = {}
        self._cluster = cluster
        self._ids = ids
        self._window = window
        self._blocks = min(BLOCKS_PER_INSERT, ids, window or ids)
        self._retried: list[int] = []
        self._rows: dict[str, int] = {}
        self._zookeeper_bytes = self._rss_bytes = 0

    def note_zookeeper_size(self) -> None:
        self._zookeeper_bytes = max(self._zookeeper_bytes, zookeeper.data_bytes(self._cluster))

    def fill(self) -> None:
        cluster = self._cluster
        if self._window:
            setting = f"replicated_deduplication_window={self._window}"
            query(cluster.url(GATEWAY), f"ALTER TABLE {LOCAL_TABLE} MODIFY SETTING {setting}")
        started_at = time.monotonic()
        inserts = fill(cluster, self._ids, blocks=self._blocks)
        self._drain()
        self._note_seconds("fill_s", started_at)
        self._ids = inserts * self._blocks
        self.report["ids_sent"] = self._ids
        # Inserts that ran side by side share the edge of a window that has evicted, so the retry keeps clear of it.
        has_evicted = self._window is not None and self._window < self._ids
        first = min(inserts - 1, inserts - (self._window or 0) // self._blocks + 2) if has_evicted else 0
        self._retried = [first, inserts - 1]
        self._rows = {name: count_rows(cluster, name) for name in cluster.replicas}
        pids = cluster.pids()
        self.report["node_live_heap_mib"] = max(usage.live_heap_bytes(pids[name]) for name in cluster.replicas) >> 20
        folders = (cluster.data_dir(name) / "block-ids" for name in cluster.replicas)
        self.report["block_ids_on_disk_mib"] = max(map(usage.allocated_bytes, folders)) >> 20

    def restart_nodes(self) -> None:
        cluster = self._cluster
        self._kill(*cluster.replicas)
        started_at = time.monotonic()
        cluster.restart(*cluster.replicas)
        self._note_seconds("ready_after_kill_s", started_at)
        # A node is ready before its Replicated tables take inserts.
        for name in cluster.replicas:
            self._await_answer(name)
        self.claims["restarts_in_time"] = self._note_seconds("answers_after_kill_s", started_at) <= MOST_RESTART_S
        self._drain()
        held = int(query(cluster.url(GATEWAY), "SELECT min(block_ids) FROM system.deduplication"))
        self.report["ids_after_restart"] = held
        limit = self._window or sys.maxsize
        self.claims["holds_its_ids"] = min(self._ids, limit) <= held <= limit
        self.claims["catches_retries_after_restart"] = self._catches_retries(cluster.replicas)

    def replace_replica(self) -> None:
        cluster = self._cluster
        *peers, new = cluster.shards[events.shard_of(SMALLEST_ROW, len(cluster.shards))]
        self._kill(new)
        shutil.rmtree(cluster.data_dir(new))
        started_at = time.monotonic()
        cluster.restart(new)
        # These retries meet it while it lacks the IDs. It must refuse them, or else the row counts will differ.
        self._await_answer(new)
        if not wait_until(lambda: self._replication_status(new) == "UP" and cluster.is_drained(), PATIENCE_S, 0.5):
            raise RuntimeError(f"{new} did not fill itself from its peers")
        self._kill(*peers)
        self._await_answer(new)
        self._note_seconds("new_replica_answers_alone_s", started_at)
        self.claims["new_replica_catches_retries"] = self._catches_retries([new])
        cluster.restart(*peers)
        self._drain()

    def finish(self) -> dict[str, object]:
        self._note_rss()
        self.claims["zookeeper_stays_small"] = 0 < self._zookeeper_bytes < MOST_ZOOKEEPER_BYTES
        return {
            **self.report,
            "node_peak_rss_mib": self._rss_bytes >> 20,
            "zookeeper_peak_mb": round(self._zookeeper_bytes / 1e6, 1),
            **self.claims,
            "passed": all(self.claims.values()),
        }

    def _catches_retries(self, replicas: list[str]) -> bool:
        """Sends the oldest and the newest insert again. No row may have come to these replicas since the filling."""
        for number in self._retried:
            send_blocks(self._cluster.url(GATEWAY), DISTRIBUTED_TABLE, number, self._blocks)
        return all(count_rows(self._cluster, name) == self._rows[name] for name in replicas)

    def _await_answer(self, name: str) -> None:
        """Retries the oldest block straight at the node, until that is acknowledged."""
        errors = []

        def is_answered() -> bool:
            try:
                send_blocks(self._cluster.url(name), LOCAL_TABLE, self._retried[0], 1)
            except QueryError as error:
                errors.append(error)
                if name not in self._cluster.pids() or str(error).startswith("HTTP 4"):
                    raise
                return False
            return True

        if not wait_until(is_answered, PATIENCE_S, 0.25):
            raise RuntimeError(f"{name} takes no inserts: {errors[-1]}")

    def _replication_status(self, name: str) -> str | None:
        health = self._cluster.get(name, "/actuator/health")
        return str(health["components"]["replication"]["status"]) if health else None

    def _drain(self) -> None:
        if not self._cluster.drain(PATIENCE_S):
            raise RuntimeError("the replicas did not catch up")

    def _kill(self, *names: str) -> None:
        self._note_rss()
        self._cluster.kill(*names)

    def _note_rss(self) -> None:
        pids = (pid for name, pid in self._cluster.pids().items() if name in self._cluster.replicas)
        self._rss_bytes = max(self._rss_bytes, *map(usage.peak_rss_bytes, pids))

    def _note_seconds(self, key: str, started_at: float) -> float:
        seconds = self.report[key] = round(time.monotonic() - started_at, 1)
        print(key, seconds, file=sys.stderr)
        return seconds


def run(cluster: Cluster, arguments: argparse.Namespace) -> dict[str, object]:
    if not isinstance(cluster, ShardgateCluster) or len(cluster.shards[0]) < 2:
        raise SystemExit("this needs --system shardgate, and at least two replicas")
    cluster.create_events_tables()
    bodies = events.small_inserts(seed=1)
    trial = Trial(cluster, arguments.ids, arguments.window)
    with polling(trial.note_zookeeper_size):
        usual = arguments.inserts and inserts_per_second(cluster, bodies, arguments.inserts)
        trial.fill()
        trial.restart_nodes()
        trial.replace_replica()
        # These come last, since they push the oldest IDs out of a set window.
        if arguments.inserts:
            full = inserts_per_second(cluster, bodies, arguments.inserts)
            trial.report["inserts_per_s_before_filling"] = round(usual)
            trial.report["inserts_per_s_after_filling"] = round(full)
            trial.report["cost"] = round(1 - full / usual, 3)
            trial.claims["costs_little"] = full >= (1 - MOST_COST) * usual
    return trial.finish()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ids", type=int, default=1_000_000, help="rounded up to whole inserts")
    parser.add_argument("--window", type=int, help="the table's replicated_deduplication_window; default: none is set")
    parser.add_argument("--inserts", type=int, default=50_000, help="in each timed round; 0 measures no cost")
    return systems.check(parser, run)


if __name__ == "__main__":
    sys.exit(main())
