"""Measures what it costs to read one row from a table with ten and a hundred times the partitions.

A cost is the CPU-milliseconds of all servers for one query, less what they use in the same time without queries. Each
partition is a day, with one part on every shard. The row is asked for by its partition, by a range of the column under
the partition key, and by a column that only the parts' bounds can rule out.
"""

from __future__ import annotations

import argparse
import sys
import time
from itertools import pairwise
from statistics import median

import systems
import usage
from cluster import GATEWAY, Cluster
from sql import query

PARTITIONS = (20, 200, 2000)
ROWS_IN_A_DAY = 30
DAY_S = 86_400
MOST_GROWTH = 1.5
CONDITIONS = {
    "by_partition": "toDate(ts) = toDate({day}) AND id = {id}",
    "by_time": "ts >= toDateTime({start}) AND ts < toDateTime({start} + 1)",
    "by_bounds": "id = {id}",
}


def create(url: str, partitions: int) -> None:
    name = f"days{partitions}"
    query(
        url,
        f"CREATE TABLE {name}_local (ts DateTime, id UInt64, note String)"
        " ENGINE = ReplicatedMergeTree PARTITION BY toDate(ts) ORDER BY id",
    )
    query(url, f"CREATE TABLE {name} AS {name}_local ENGINE = Distributed(my_cluster, default, {name}_local, id)")
    for first in range(0, partitions, 100):
        query(
            url,
            f"INSERT INTO {name} SELECT number * {DAY_S // ROWS_IN_A_DAY}, number, toString(number)"
            f" FROM numbers({first * ROWS_IN_A_DAY}, {min(100, partitions - first) * ROWS_IN_A_DAY})",
            settings={"distributed_foreground_insert": "1"},
        )


def read(url: str, partitions: int, condition: str, queries: int) -> None:
    for number in range(queries):
        day = number * 7 % partitions
        row = day * ROWS_IN_A_DAY
        where = condition.format(day=day, id=row, start=day * DAY_S)
        if int(query(url, f"SELECT note FROM days{partitions} WHERE {where}")) != row:
            raise RuntimeError(f"the wrong row came for {where}")


def cost_ms(cluster: Cluster, partitions: int, condition: str, queries: int) -> float:
    def used() -> float:
        return sum(map(usage.cpu_seconds, cluster.pids().values()))

    before, began = used(), time.monotonic()
    read(cluster.url(GATEWAY), partitions, condition, queries)
    after = used()
    time.sleep(time.monotonic() - began)
    idle = used() - after
    return (after - before - idle) * 1000 / queries


def run(cluster: Cluster, arguments: argparse.Namespace) -> dict[str, object]:
    url = cluster.url(GATEWAY)
    for partitions in PARTITIONS:
        create(url, partitions)
    for condition in CONDITIONS.values():
        for partitions in PARTITIONS:
            read(url, partitions, condition, arguments.queries)
    usage.settled_cpu_seconds(cluster.pids().values())
    costs = {}
    for name, condition in CONDITIONS.items():
        # The sizes take turns, so that a host which changes speed affects them alike.
        taken = [
            [cost_ms(cluster, partitions, condition, arguments.queries) for partitions in PARTITIONS]
            for _ in range(arguments.rounds)
        ]
        costs[name] = [round(median(figures), 1) for figures in zip(*taken, strict=True)]
    return {
        "partitions": list(PARTITIONS),
        **costs,
        "passed": all(tenfold < MOST_GROWTH * usual for each in costs.values() for usual, tenfold in pairwise(each)),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=200, help="in each measurement")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many measurements")
    return systems.check(parser, run)


if __name__ == "__main__":
    sys.exit(main())
