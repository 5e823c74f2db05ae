"""Measures how the cost of creating a table, and the servers' threads, grow from 10 tables to 1,000.

A table is a Replicated table with its Distributed table, which has taken an insert. The cost is the CPU-milliseconds of
all servers for the two CREATE statements, less what they use in the same time without statements. It leaves out the JIT
compilers, and the small schema is measured last, when the servers are warmest. Threads are counted at their peak.
"""

from __future__ import annotations

import argparse
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median

import systems
import usage
from cluster import GATEWAY, Cluster
from sql import query

FEW, MANY = 10, 1000
MOST_GROWTH = 1.5
TABLES_IN_A_ROUND = 10
WARM_UP_ROUNDS = 15
AFTERMATH_S = 0.1
"""How long the servers' background work is still counted after a round's last statement."""
OUTAGE_S = 3
DRAIN_TIMEOUT_S = 120


def create(url: str, database: str, count: int) -> list[str]:
    """Creates a database with this many tables, and returns the names of the Distributed ones."""
    query(url, f"CREATE DATABASE IF NOT EXISTS {database}")
    for number in range(count):
        query(
            url,
            f"CREATE TABLE {database}.t{number}_local (ts DateTime, id UInt64, kind LowCardinality(String), url String)"
            " ENGINE = ReplicatedMergeTree PARTITION BY toYYYYMM(ts) ORDER BY (kind, ts)",
        )
        query(
            url,
            f"CREATE TABLE {database}.t{number} AS {database}.t{number}_local"
            f" ENGINE = Distributed(my_cluster, {database}, t{number}_local, id)",
        )
    return [f"{database}.t{number}" for number in range(count)]


def insert(cluster: Cluster, tables: list[str]) -> None:
    """Gives every table a row for every shard."""
    rows = "".join(f"1700000000\t{key}\tview\t/\n" for key in range(len(cluster.shards))).encode()
    for table in tables:
        query(cluster.url(GATEWAY), f"INSERT INTO {table} FORMAT TabSeparated", rows, {"insert_deduplicate": "0"})


def drain(cluster: Cluster) -> None:
    if not cluster.drain(DRAIN_TIMEOUT_S):
        raise RuntimeError("the queues did not drain")


@contextmanager
def counting_threads(cluster: Cluster) -> Iterator[dict[str, int]]:
    """Gives the most threads that each process has had since the block began."""
    peaks = dict.fromkeys(cluster.names, 0)
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.02):
            for name, pid in cluster.pids().items():
                with suppress(FileNotFoundError, ProcessLookupError):
                    peaks[name] = max(peaks[name], usage.threads(pid))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()


def peak_threads(cluster: Cluster, tables: list[str]) -> dict[str, int]:
    """The peaks over flushes, a change of the schema, a shard that hangs and dies, and a restart with full queues."""
    url, shard = cluster.url(GATEWAY), cluster.shards[0]
    with counting_threads(cluster) as peaks:
        query(url, "SYSTEM STOP DISTRIBUTED SENDS")
        insert(cluster, tables)
        query(url, f"SYSTEM FLUSH DISTRIBUTED {tables[0]}")
        query(url, "SYSTEM START DISTRIBUTED SENDS")
        drain(cluster)
        create(url, "passing", 1)
        query(url, "DROP DATABASE passing SYNC")
        cluster.pause(*shard)
        insert(cluster, tables)
        time.sleep(OUTAGE_S)
        cluster.kill(*shard)
        time.sleep(OUTAGE_S)
        cluster.terminate(GATEWAY)  # It first flushes every queue.
        cluster.restart(GATEWAY, *shard)
        drain(cluster)
    return {"gateway": peaks[GATEWAY], "node": max(peaks[name] for name in cluster.replicas)}


def cost_ms(cluster: Cluster) -> float:
    """The cost of a table in one round, which leaves the schema as it was."""
    url, pids = cluster.url(GATEWAY), cluster.pids().values()
    query(url, "CREATE DATABASE passing")
    time.sleep(AFTERMATH_S)
    before, began = usage.thread_cpu_seconds(pids), time.monotonic()
    create(url, "passing", TABLES_IN_A_ROUND)
    time.sleep(AFTERMATH_S)
    after = usage.thread_cpu_seconds(pids)
    time.sleep(time.monotonic() - began)
    idle = usage.cpu_seconds_between(after, usage.thread_cpu_seconds(pids))
    query(url, "DROP DATABASE passing SYNC")
    return (usage.cpu_seconds_between(before, after) - idle) * 1000 / TABLES_IN_A_ROUND


def warm_cost_ms(cluster: Cluster, warm_up_rounds: int, rounds: int) -> float:
    for _ in range(warm_up_rounds):
        create(cluster.url(GATEWAY), "passing", TABLES_IN_A_ROUND)
        query(cluster.url(GATEWAY), "DROP DATABASE passing SYNC")
    usage.settled_cpu_seconds(cluster.pids().values())
    return median(cost_ms(cluster) for _ in range(rounds))


def run(cluster: Cluster, arguments: argparse.Namespace) -> dict[str, object]:
    url = cluster.url(GATEWAY)
    tables = create(url, "few", FEW)
    few = peak_threads(cluster, tables)
    many = peak_threads(cluster, tables + create(url, "many", MANY - FEW))
    cost_of_many = warm_cost_ms(cluster, WARM_UP_ROUNDS, arguments.rounds)
    query(url, "DROP DATABASE many SYNC")
    figures: dict[str, tuple[float, float]] = {
        "create_cpu_ms": (warm_cost_ms(cluster, 1, arguments.rounds), cost_of_many),
        **{f"{role}_threads": (few[role], many[role]) for role in few},
    }
    return {
        "tables": [FEW, MANY],
        **{name: [round(figure, 1) for figure in pair] for name, pair in figures.items()},
        "growth": {name: round(large / small, 2) for name, (small, large) in figures.items()},
        "passed": all(large <= MOST_GROWTH * small for small, large in figures.values()),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="each cost is the median of this many measurements")
    return systems.check(parser, run)


if __name__ == "__main__":
    sys.exit(main())
