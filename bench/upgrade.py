"""Checks that a rolling upgrade stores every row once, and that the new formats start only when it is complete.

The cluster starts from the built checkout that `--from` names. One process at a time is then restarted from this
checkout, and one node and one gateway also go back and forward again. Meanwhile producers insert in the background and
the foreground, with and without tokens. They retry failures, and send some acknowledged inserts again through the other
gateway. Keep `--rate` so low that the older release's window of 1,000 IDs outlasts a restart. Exits with 1 on any
anomaly.
"""

from __future__ import annotations

import argparse
import heapq
import random
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import faults
import systems
import window
from cluster import GATEWAY, LOCAL_TABLE, SHARDING_KEY, wait_until
from polling import polling
from report import print_report
from shardgate_cluster import ShardgateCluster
from sql import QueryError, query

OLD_FORMAT = 1
FINAL_FORMAT = 2
FORMAT_TIMEOUT_S = 30
READY_TIMEOUT_S = 120
ORDERS = ("nodes-first", "gateways-first", "mixed")
SNAPSHOT_ENTRIES = 10
RESENT_SHARE = 0.25
RESEND_AFTER_S = (0.1, 3.0)
LOAD_AFTER_UPGRADE_S = 8


class Step(NamedTuple):
    name: str
    to_new: bool


class ResendingProducers(faults.Producers):
    """Producers that also send acknowledged inserts again, as one does whose answer was lost."""

    def __init__(self, cluster: ShardgateCluster, arguments: argparse.Namespace) -> None:
        super().__init__(cluster, arguments)
        self.resent = 0
        self._chance = random.Random(arguments.seed)
        self._due: list[tuple[float, int, faults.Insert]] = []

    def resend_some_of_latest(self) -> None:
        """Every fifth of the last 500 inserts, all of which the older release's window holds."""
        for insert in self.inserts[-500::5]:
            if insert.acked:
                self._resend_later(insert)

    def _settings_of(self, number: int) -> dict[str, str]:
        token = {"insert_deduplication_token": f"insert-{number}"} if self._chance.random() < 0.5 else {}
        return {**token, **(self._foreground if self._chance.random() < 0.5 else {})}

    def _take_turn(self) -> None:
        insert = self._new_insert()
        insert.acked = self._deliver(insert)
        if insert.acked and self._chance.random() < RESENT_SHARE:
            self._resend_later(insert)
        while due := self._next_due():
            self._deliver(due)

    def _resend_later(self, insert: faults.Insert) -> None:
        with self._lock:
            heapq.heappush(self._due, (time.monotonic() + self._chance.uniform(*RESEND_AFTER_S), id(insert), insert))

    def _next_due(self) -> faults.Insert | None:
        with self._lock:
            if not self._due or self._due[0][0] > time.monotonic():
                return None
            self.resent += 1
            return heapq.heappop(self._due)[2]


class Upgrade:
    """Restarts the processes, and meanwhile watches the format that the gateways report."""

    def __init__(self, cluster: ShardgateCluster, producers: ResendingProducers, arguments: argparse.Namespace) -> None:
        self._cluster = cluster
        self._producers = producers
        self._arguments = arguments
        self._chance = random.Random(arguments.seed)
        self._old = set(cluster.projects)
        """The processes that must hold the format back: old nodes, running or not, and old gateways that run."""
        self._early_formats: set[str] = set()
        self._paddings = 0

    def roll(self) -> dict[str, object]:
        self._create_padding_table()
        with polling(self._note_early_formats):
            history = [self._take(step) for step in self._plan()]
        upgraded_at = time.monotonic()
        wait_until(lambda: set(self._formats().values()) == {FINAL_FORMAT}, FORMAT_TIMEOUT_S)
        waited_s = time.monotonic() - upgraded_at
        formats = self._formats()
        self._producers.resend_some_of_latest()
        time.sleep(LOAD_AFTER_UPGRADE_S)
        return {
            "steps": history,
            "inserts_resent": self._producers.resent,
            "formats_too_early": sorted(self._early_formats),
            "formats": formats,
            "waited_for_format_s": round(waited_s, 1),
            "formats_are_right": not self._early_formats and set(formats.values()) == {FINAL_FORMAT},
        }

    def _plan(self) -> list[Step]:
        chance = self._chance
        nodes, gateways = (chance.sample(each, len(each)) for each in (self._cluster.replicas, self._cluster.gateways))
        names = gateways + nodes if self._arguments.order == "gateways-first" else nodes + gateways
        if self._arguments.order == "mixed":
            chance.shuffle(names)
        steps = [Step(name, True) for name in names]
        for kind in (nodes, gateways):
            first = next(step for step in steps if step.name in kind)
            # Before the last step, so that some other process is old throughout.
            at = chance.randrange(steps.index(first) + 1, len(steps))
            steps[at:at] = [Step(first.name, False), first]
        return steps

    def _take(self, step: Step) -> str:
        cluster, name = self._cluster, step.name
        time.sleep(self._arguments.pause)
        is_gateway = name in cluster.gateways
        # A gateway that is killed leaves its queues and its journal to the other release.
        is_killed = is_gateway and self._chance.random() < 0.5
        if is_gateway:
            self._old.discard(name)
        (cluster.kill if is_killed else cluster.terminate)(name)
        if not is_gateway:
            self._outgrow_snapshots()
        (self._old.discard if step.to_new else self._old.add)(name)
        cluster.projects[name] = cluster.options["project"] if step.to_new else self._arguments.old
        cluster.restart(name)
        if not wait_until(lambda: cluster.get(name, "/actuator/health/readiness") is not None, READY_TIMEOUT_S):
            raise RuntimeError(f"{name} did not get ready beside its peers")
        done = f"{'kill' if is_killed else 'stop'} {name}, start {'new' if step.to_new else 'old'}"
        print(done, file=sys.stderr)
        return done

    def _create_padding_table(self) -> None:
        query(
            self._cluster.url(GATEWAY),
            f"CREATE TABLE padding_local AS {LOCAL_TABLE};"
            " ALTER TABLE padding_local MODIFY SETTING replicated_deduplication_window = 1;"
            " CREATE TABLE padding AS padding_local"
            f" ENGINE = Distributed(my_cluster, default, padding_local, {SHARDING_KEY})",
        )

    def _outgrow_snapshots(self) -> None:
        """Makes the stopped node's peer trim the log, so that the node must load the peer's snapshot.

        A snapshot is due only once the log after the last one is as large as that. These IDs fill the log, and do not
        stay in a window.
        """
        for _ in range(2 * SNAPSHOT_ENTRIES):
            self._paddings += 1
            with suppress(QueryError):
                window.send_blocks(self._cluster.url(GATEWAY), "padding", self._paddings, 200)

    def _formats(self) -> dict[str, int | None]:
        """None for a gateway that does not answer. The older release's gateways name no format."""
        answers = {name: self._cluster.get(name, "/api/v1/cluster") for name in self._cluster.gateways}
        return {name: answer and answer.get("format", OLD_FORMAT) for name, answer in answers.items()}

    def _note_early_formats(self) -> None:
        formats = self._formats()
        # Read after the answers, since the last old process may go while they are awaited.
        old = sorted(self._old.copy())
        for name, number in formats.items():
            if old and number not in (None, OLD_FORMAT):
                self._early_formats.add(f"{number} at {name} with old {'+'.join(old)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    systems.add_arguments(parser, "shardgate")
    faults.add_producer_arguments(parser)
    parser.add_argument("--from", dest="old", required=True, metavar="FOLDER", help="the older release, built")
    parser.add_argument("--order", choices=ORDERS, default="mixed")
    parser.add_argument("--pause", type=float, default=3, help="seconds in each mixed state")
    parser.set_defaults(shards=2, rate=15, timeout=5)
    arguments = parser.parse_args()
    if arguments.replicas == 1:
        parser.error("a rolling upgrade needs at least two replicas")

    cluster = systems.create(arguments, two_gateways=True)
    assert isinstance(cluster, ShardgateCluster)
    # The processes are short-lived, and start sooner without the optimizing compiler.
    cluster.options["java_options"] += f" -XX:TieredStopAtLevel=1 -Dshardgate.node.snapshot-entries={SNAPSHOT_ENTRIES}"
    cluster.projects.update(dict.fromkeys(cluster.projects, arguments.old))
    with cluster:
        cluster.create_events_tables()
        producers = ResendingProducers(cluster, arguments)
        report = faults.produce_during(Upgrade(cluster, producers, arguments).roll, cluster, producers, arguments)
        report["passed"] = report["passed"] and report["formats_are_right"]
        print_report(report, arguments.json)
    return 0 if report["passed"] else 1


if __name__ == "__main__":
    sys.exit(main())
