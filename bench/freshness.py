"""Measures the time from an insert's ack until a query can read its rows, under small inserts at a fixed rate.

Each replica is asked for its row count every 50 ms, which reads no column. A shard gets its rows in the order of the
gateway's queue, so an insert is readable once every replica counts all the rows that were acknowledged up to it. The
wait for the next count is part of each time. Exits with 1 if p99 is 1.5 s or more, if the cluster does not keep up with
the rate, or unless every insert is acknowledged and stored.
"""

from __future__ import annotations

import argparse
import sys
import time
from bisect import bisect_left
from collections import Counter
from functools import partial

import systems
from cluster import GATEWAY, Cluster
from load import LoadResult, send_all
from polling import polling
from readback import count_rows
from report import percentile_ms
from sustained import Runs
from workloads import WORKLOADS, Bodies

WORKLOAD = WORKLOADS["small"]
CONNECTIONS = 128
"""Enough that a slow answer does not hold back the next inserts."""
PROBE_S = 0.05
MOST_P99_MS = 1500
LEAST_SHARE_OF_RATE = 0.98
DRAIN_S = 60


class Probes:
    """Each replica's row counts, with the times at which they were answered."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._counts: dict[str, list[tuple[int, float]]] = {name: [] for name in cluster.replicas}

    def take(self) -> None:
        for name, counts in self._counts.items():
            counts.append((count_rows(self._cluster, name), time.monotonic()))

    def readable_at(self, rows: Counter[int]) -> float:
        """When every replica had been seen with its shard's rows, on top of those of the first probe."""
        shards = enumerate(self._cluster.shards)
        return max(self._seen_at(name, rows[number]) for number, shard in shards for name in shard)

    def _seen_at(self, name: str, rows: int) -> float:
        counts = self._counts[name]
        return counts[bisect_left(counts, (counts[0][0] + rows, 0.0))][1]


def delays_s(result: LoadResult, bodies: Bodies, probes: Probes) -> list[float]:
    rows: Counter[int] = Counter()
    delays = []
    for index, acked_at in result.acked_at.items():
        rows.update(bodies.shard_rows([index]))
        delays.append(max(probes.readable_at(rows) - acked_at, 0.0))
    return delays


def run(cluster: Cluster, arguments: argparse.Namespace) -> dict[str, object]:
    bodies = WORKLOAD.bodies(len(cluster.shards))
    cluster.create_tables(WORKLOAD.dataset.schema)
    runs = Runs(cluster, DRAIN_S)
    send = partial(send_all, cluster.port(GATEWAY), WORKLOAD.request_target(cluster), rate=arguments.rate)
    with polling(Probes(cluster).take, PROBE_S):
        warmup = runs.deliver(send, bodies, CONNECTIONS, arguments.warmup_seconds)

    probes = Probes(cluster)
    probes.take()
    with polling(probes.take, PROBE_S):
        timed = runs.deliver(send, bodies, CONNECTIONS, arguments.seconds)
    probes.take()
    refusals = [*warmup.result.failures.values(), *timed.result.failures.values()]
    if refusals or not (warmup.has_arrived and runs.holds_what_was_sent()):
        return {"first_refusal": next(iter(refusals), None), "verified": False, "passed": False}

    result = timed.result
    delays = delays_s(result, bodies, probes)
    rate = len(delays) / arguments.seconds
    return {
        "inserts_per_s": round(rate),
        "ack_p50_ms": percentile_ms(result.latencies_s.values(), 0.50),
        "ack_p99_ms": percentile_ms(result.latencies_s.values(), 0.99),
        "ack_to_readable_p50_ms": percentile_ms(delays, 0.50),
        "ack_to_readable_p99_ms": percentile_ms(delays, 0.99),
        "ack_to_readable_max_ms": percentile_ms(delays, 1),
        "verified": True,
        "passed": percentile_ms(delays, 0.99) < MOST_P99_MS and rate >= LEAST_SHARE_OF_RATE * arguments.rate,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=1800, help="inserts a second, of ten rows each")
    parser.add_argument("--seconds", type=float, default=30, help="of the timed part")
    parser.add_argument("--warmup-seconds", type=float, default=30)
    return systems.check(parser, run)


if __name__ == "__main__":
    sys.exit(main())
