"""The benchmark's workloads, and the bodies of their inserts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from typing import Any, Generic, TypeVar

import events
import logs
from cluster import DISTRIBUTED_TABLE, Cluster
from schema import EVENTS, LOGS, Schema
from sql import request_target

MOST_BODIES = 20_000

Row = TypeVar("Row")


@dataclass(frozen=True)
class Dataset(Generic[Row]):
    schema: Schema
    stock_rows: int
    new_source: Callable[[], Callable[[int], list[Row]]]
    """Gives a function that takes so many further rows."""
    shard_of: Callable[[Row, int], int]
    numbered: Callable[[Row, int], Row]
    repeated: Callable[[bytes, int], bytes] = lambda body, _: body
    """A body of the stock, as it is sent on this pass through the stock."""


EVENT_ROWS = Dataset(EVENTS, 1_000_000, lambda: events.EventSource(1).take, events.shard_of, events.numbered)
LOG_ROWS = Dataset(LOGS, 200_000, lambda: logs.LogSource(1).take, logs.shard_of, logs.numbered, logs.hours_later)


class Bodies:
    """Endless distinct inserts: a body from a fixed stock, then one new row for each shard."""

    _numbers = count()
    """All stocks share it, or equal rows in another format would count as a retry."""

    def __init__(
        self,
        rows_per_insert: int,
        shards: int,
        encode: Callable[[Iterable[Any]], bytes],
        dataset: Dataset[Any] = EVENT_ROWS,
    ) -> None:
        take = dataset.new_source()
        rows = max(rows_per_insert - shards, 1)
        self.stock_size = min(dataset.stock_rows // rows, MOST_BODIES)
        self._encode = encode
        self._dataset = dataset
        self._stock: list[bytes] = []
        self._shard_rows: list[Counter[int]] = []
        for _ in range(self.stock_size):
            body = take(rows)
            self._stock.append(encode(body))
            self._shard_rows.append(Counter([*range(shards), *(dataset.shard_of(row, shards) for row in body)]))
        one_each = {dataset.shard_of(row, shards): row for row in take(100 * shards)}
        self._tails = [one_each[shard] for shard in range(shards)]
        self._sent: list[int] = []

    @classmethod
    def rewind(cls) -> None:
        """Starts the numbers again, so that a new cluster gets the same inserts as the one before."""
        cls._numbers = count()

    def __iter__(self) -> Iterator[bytes]:
        self._sent = []
        for number in self._numbers:
            passes, position = divmod(number, self.stock_size)
            self._sent.append(position)
            tail = self._encode(self._dataset.numbered(row, number) for row in self._tails)
            yield self._dataset.repeated(self._stock[position] + tail, passes)

    def shard_rows(self, indexes: Iterable[int]) -> Counter[int]:
        """The rows for each shard in these inserts of the latest run over the bodies."""
        rows: Counter[int] = Counter()
        for index in indexes:
            rows.update(self._shard_rows[self._sent[index]])
        return rows


_shared_bodies = cache(Bodies)


@dataclass(frozen=True)
class Workload:
    dataset: Dataset[Any]
    format: str
    encode: Callable[[Iterable[Any]], bytes]
    rows_per_insert: int
    connections: int
    foreground: bool = False

    def bodies(self, shards: int) -> Bodies:
        """They take seconds to generate, so all runs of a process share them."""
        return _shared_bodies(self.rows_per_insert, shards, self.encode, self.dataset)

    def request_target(self, cluster: Cluster) -> str:
        settings = {cluster.foreground_setting: "1"} if self.foreground else {}
        return request_target(f"INSERT INTO {DISTRIBUTED_TABLE} FORMAT {self.format}", settings)


_SMALL = Workload(EVENT_ROWS, "JSONEachRow", events.json_each_row, 10, connections=32)
WORKLOADS = {
    "bulk": Workload(EVENT_ROWS, "JSONEachRow", events.json_each_row, 100_000, connections=2),
    "bulk-rowbinary": Workload(EVENT_ROWS, "RowBinary", events.row_binary, 100_000, connections=2),
    "small": _SMALL,
    "small-foreground": replace(_SMALL, foreground=True),
    "wide": Workload(LOG_ROWS, "JSONEachRow", logs.json_each_row, 10_000, connections=2),
}
