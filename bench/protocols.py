"""Compares the CPU cost of bulk inserts over the native protocol with that of RowBinary over HTTP.

Both go to one warm cluster, in pairs of adjacent runs whose order alternates. Each run is measured as in sustained.py,
but sends a fixed number of rows to an empty table, so that it causes the same merges as every other.
Exits with 1 unless every row arrives, and the median pair's native run costs the servers no more than its other one.
"""

from __future__ import annotations

import argparse
import sys
from functools import partial
from statistics import median

import events
import load
import native
import systems
from cluster import DISTRIBUTED_TABLE, GATEWAY, NATIVE_PORT, Cluster
from sql import request_target
from sustained import Outcome, Runs
from workloads import WORKLOADS, Bodies

WORKLOAD = WORKLOADS["bulk-rowbinary"]
WARMUP_PAIRS = 2
INSERT = f"INSERT INTO {DISTRIBUTED_TABLE}"


def compare(cluster: Cluster, arguments: argparse.Namespace) -> dict[str, object]:
    cluster.create_events_tables()
    over_http = partial(load.send_all, cluster.port(GATEWAY), request_target(f"{INSERT} FORMAT RowBinary"))
    over_tcp = partial(native.send_all, cluster.port(GATEWAY, NATIVE_PORT), f"{INSERT} VALUES")
    bodies = partial(Bodies, WORKLOAD.rows_per_insert, len(cluster.shards))
    ways = {"http": (over_http, bodies(events.row_binary)), "tcp": (over_tcp, bodies(native.data_packet))}
    runs = Runs(cluster, arguments.drain_seconds)

    def measure(name: str) -> Outcome:
        send, stock = ways[name]
        runs.empty_table()
        return runs.run(send, stock, WORKLOAD.connections, arguments.drain_seconds, arguments.inserts)

    for name in [*ways] * WARMUP_PAIRS:
        measure(name)

    outcomes: dict[str, list[Outcome]] = {name: [] for name in ways}
    for pair in range(arguments.pairs):
        for name in sorted(ways, reverse=pair % 2 == 1):
            outcomes[name].append(measure(name))

    report: dict[str, object] = {}
    for name, own in outcomes.items():
        report[f"{name}_cpu_s_per_million_rows"] = [round(each.cost(), 2) for each in own]
        report[f"{name}_gateway_cpu_s_per_million_rows"] = [round(each.cost(GATEWAY), 2) for each in own]
        report[f"{name}_refused_inserts"] = sum(len(each.result.failures) for each in own)
    pairs = list(zip(outcomes["tcp"], outcomes["http"], strict=True))
    ratio = median(tcp.cost() / http.cost() for tcp, http in pairs)
    verified = all(each.is_verified for pair in pairs for each in pair)
    return report | {
        "tcp_to_http": round(ratio, 2),
        "gateway_tcp_to_http": round(median(tcp.cost(GATEWAY) / http.cost(GATEWAY) for tcp, http in pairs), 2),
        "verified": verified,
        "passed": verified and ratio <= 1,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=6)
    parser.add_argument("--inserts", type=int, default=150, help="in each run")
    parser.add_argument("--drain-seconds", type=float, default=240, help="limit on each wait after sending")
    return systems.check(parser, compare)


if __name__ == "__main__":
    sys.exit(main())
