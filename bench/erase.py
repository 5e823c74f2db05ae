"""Deletes one user from a large table while inserts go on, and checks that none of them is refused."""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import events
import systems
import usage
from cluster import DISTRIBUTED_TABLE, GATEWAY, LOCAL_TABLE, Cluster, wait_until
from load import send_all
from readback import count_rows
from sql import query, request_target

BULK_ROWS = 50_000
DISTINCT_BULKS = 20
SMALL_ROWS = 10
CONNECTIONS = 4
TIMEOUT_S = 3600
ERASURE_S = 60


def load(cluster: Cluster, rows: int) -> tuple[int, int]:
    """Returns how many rows were stored, and the most active user, who has some in every part."""
    source = events.EventSource(1)
    bulks = [source.take(BULK_ROWS) for _ in range(min(DISTINCT_BULKS, -(-rows // BULK_ROWS)))]
    bodies = [events.row_binary(bulk) for bulk in bulks]
    settings = {"insert_deduplicate": "0", cluster.foreground_setting: "1"}
    target = request_target(f"INSERT INTO {DISTRIBUTED_TABLE} FORMAT RowBinary", settings)
    inserts = (bodies[number % len(bodies)] for number in range(-(-rows // BULK_ROWS)))
    result = send_all(cluster.port(GATEWAY), target, inserts, connections=2, seconds=TIMEOUT_S)
    if result.failures:
        raise RuntimeError(next(iter(result.failures.values())))
    user = Counter(row[1] for row in bulks[0]).most_common(1)[0][0]
    return BULK_ROWS * len(result.latencies_s), user


def paced(bodies: Iterator[bytes], rate: float, until: Future[float]) -> Iterator[bytes]:
    started_at = time.monotonic()
    for number, body in enumerate(bodies):
        time.sleep(max(0.0, started_at + number / rate - time.monotonic()))
        yield body
        if until.done():
            return


def timed(cluster: Cluster, statement: str) -> float:
    started_at = time.monotonic()
    query(cluster.url(GATEWAY), statement, timeout_s=TIMEOUT_S)
    return time.monotonic() - started_at


def part_files(cluster: Cluster, replicas: list[str]) -> set[Path]:
    paths = (query(cluster.url(name), "SELECT path FROM system.parts WHERE active") for name in replicas)
    return {Path(line) for lines in paths for line in lines.decode().splitlines()}


def run(cluster: Cluster, arguments: argparse.Namespace) -> dict[str, object]:
    # With this key, the user's rows are on every shard, and so the whole table is rewritten.
    cluster.create_events_tables("cityHash64(url)")
    loaded, user = load(cluster, arguments.rows)
    cluster.drain(TIMEOUT_S)
    count_own = f"SELECT count() FROM {DISTRIBUTED_TABLE} WHERE user_id = {user}"
    own_rows = int(query(cluster.url(GATEWAY), count_own, timeout_s=TIMEOUT_S))
    old_files = part_files(cluster, cluster.replicas)

    # Foreground inserts reach the nodes at once, where a queue would hide their refusals.
    target = request_target(f"INSERT INTO {DISTRIBUTED_TABLE} FORMAT JSONEachRow", {cluster.foreground_setting: "1"})
    others = (body for body in events.small_inserts(seed=2) if b'"user_id":%d,' % user not in body)
    next(others)  # The first takes seconds to make.
    with ThreadPoolExecutor(max_workers=1) as pool:
        deletion = pool.submit(timed, cluster, f"DELETE FROM {LOCAL_TABLE} WHERE user_id = {user}")
        bodies = paced(others, arguments.rate, deletion)
        inserts = send_all(cluster.port(GATEWAY), target, bodies, CONNECTIONS, seconds=TIMEOUT_S)
        delete_s = deletion.result()

    is_erased = wait_until(lambda: not any(path.exists() for path in old_files), ERASURE_S)
    cluster.drain(TIMEOUT_S)
    left = int(query(cluster.url(GATEWAY), count_own, timeout_s=TIMEOUT_S))
    expected = loaded - own_rows + SMALL_ROWS * len(inserts.latencies_s)
    counts = [{count_rows(cluster, name) for name in shard} for shard in cluster.shards]
    is_exact = all(len(each) == 1 for each in counts) and sum(min(each) for each in counts) == expected
    return {
        "options": cluster.options,
        "rows": loaded,
        "rows_of_user": own_rows,
        "delete_s": round(delete_s, 1),
        "inserts_acked": len(inserts.latencies_s),
        "inserts_refused": len(inserts.failures),
        "first_refusal": next(iter(inserts.failures.values()), ""),
        "slowest_insert_s": round(max(inserts.latencies_s.values(), default=0), 2),
        "node_peak_rss_mib": max(usage.peak_rss_bytes(cluster.pids()[name]) for name in cluster.replicas) >> 20,
        "rows_of_user_left": left,
        "other_rows_exact": is_exact,
        "old_files_gone": is_erased,
        "passed": own_rows > 0 and left == 0 and is_exact and is_erased and not inserts.failures,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000, help="in the table, on all shards together")
    parser.add_argument("--rate", type=float, default=50, help="inserts of ten rows a second during the deletion")
    return systems.check(parser, run)


if __name__ == "__main__":
    sys.exit(main())
