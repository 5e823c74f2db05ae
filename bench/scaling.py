"""Measures what a row costs with ten times the rows, the tables, the backlog and the dedup window.

A cost is the CPU-seconds of all servers for a million rows, until merges have ended. Bulk inserts repeat a few bodies,
so they are not deduplicated. Without `--grow`, only the usual costs are measured, as for comparing `--shards`.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from statistics import median

import events
import systems
import usage
import window
from cluster import GATEWAY, LOCAL_TABLE, SHARDING_KEY, Cluster
from load import send_all
from sql import query

BULK_ROWS = 100_000
BULK_INSERTS = 20
SMALL_INSERTS = 30_000
MOST_GROWTH = 1.5


class Costs:
    """Each measurement has new tables of its own."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        source = events.EventSource(1)
        self._bulk = cycle([events.row_binary(source.take(BULK_ROWS)) for _ in range(10)])
        self._small = events.small_inserts(seed=1)
        self._tables = 0

    def bulk(self, inserts: int = BULK_INSERTS, tables: int = 1, as_backlog: bool = False) -> float:
        names = self._create(tables)
        bodies = self._bodies(names, "SETTINGS insert_deduplicate=0 FORMAT RowBinary", self._bulk)

        def insert() -> None:
            self._run("SYSTEM STOP DISTRIBUTED SENDS" if as_backlog else "SELECT 1")
            self._send(islice(bodies, inserts), connections=2)
            self._run("SYSTEM START DISTRIBUTED SENDS")

        return self._cost(names, insert, inserts * BULK_ROWS)

    def warm_up(self) -> None:
        """Foreground inserts make thousands of commits, and so get the code of a commit compiled too."""
        names = self._create(1)
        bodies = self._bodies(names, "SETTINGS distributed_foreground_insert=1 FORMAT JSONEachRow", self._small)
        self._cost(names, lambda: self._send(islice(bodies, SMALL_INSERTS), 8), 10 * SMALL_INSERTS)
        for _ in range(2):
            self.small()
        self.bulk(2 * BULK_INSERTS)

    def small(self, tables: int = 1, full_window: int = 0) -> float:
        names = self._create(tables)
        if full_window:
            self._run(f"ALTER TABLE {names[0]}_local MODIFY SETTING replicated_deduplication_window={full_window}")
            window.fill(self._cluster, full_window, names[0])
        bodies = self._bodies(names, "FORMAT JSONEachRow", self._small)
        return self._cost(names, lambda: self._send(islice(bodies, SMALL_INSERTS), 32), 10 * SMALL_INSERTS)

    def _cost(self, names: list[str], insert: Callable[[], None], rows: int) -> float:
        pids = self._cluster.pids().values()
        stored_before = self._count(names)
        before = usage.settled_cpu_seconds(pids)
        insert()
        if not self._cluster.drain(600):
            raise RuntimeError("the queues did not drain")
        cpu_s = usage.settled_cpu_seconds(pids) - before
        if self._count(names) - stored_before != rows:
            raise RuntimeError("not every row was stored once")
        self._run(";".join(f"DROP TABLE {name}; DROP TABLE {name}_local" for name in names))
        return round(cpu_s * 1e6 / rows, 2)

    def _create(self, count: int) -> list[str]:
        names = [f"t{self._tables + number}" for number in range(count)]
        self._tables += count
        for name in names:
            engine = f"Distributed(my_cluster, default, {name}_local, {SHARDING_KEY})"
            self._run(
                f"CREATE TABLE {name}_local AS {LOCAL_TABLE}; CREATE TABLE {name} AS {LOCAL_TABLE} ENGINE = {engine}"
            )
        return names

    def _count(self, names: list[str]) -> int:
        return sum(int(self._run(f"SELECT count() FROM {name}")) for name in names)

    def _bodies(self, names: list[str], clauses: str, rows: Iterator[bytes]) -> Iterator[bytes]:
        return (f"INSERT INTO {name} {clauses}\n".encode() + next(rows) for name in cycle(names))

    def _send(self, bodies: Iterator[bytes], connections: int) -> None:
        failures = send_all(self._cluster.port(GATEWAY), "/", bodies, connections, seconds=600).failures
        if failures:
            raise RuntimeError(next(iter(failures.values())))

    def _run(self, statement: str) -> bytes:
        return query(self._cluster.url(GATEWAY), statement)


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The measures take turns, so that a host which changes speed affects them alike."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [round(median(figures), 2) for figures in zip(*taken, strict=True)]


def run(cluster: Cluster, arguments: argparse.Namespace) -> dict[str, object]:
    cluster.create_events_tables()
    costs = Costs(cluster)
    costs.warm_up()
    measure = partial(medians, arguments.rounds)
    bulk, small = measure(costs.bulk, costs.small)
    pairs = {}
    if arguments.grow:
        backlog = partial(costs.bulk, as_backlog=True)
        pairs = {
            "rows": measure(costs.bulk, partial(costs.bulk, 10 * BULK_INSERTS)),
            "backlog": measure(backlog, partial(backlog, 10 * BULK_INSERTS)),
            "tables_bulk": measure(costs.bulk, partial(costs.bulk, tables=10)),
            "tables_small": measure(costs.small, partial(costs.small, tables=10)),
            "window": measure(costs.small, partial(costs.small, full_window=100_000)),
        }
    return {
        "shards": len(cluster.shards),
        "bulk": bulk,
        "small": small,
        **pairs,
        "passed": all(tenfold < MOST_GROWTH * usual for usual, tenfold in pairs.values()),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grow", action="store_true", help="also measure ten times each")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many measurements")
    return systems.check(parser, run)


if __name__ == "__main__":
    sys.exit(main())
