"""A closed-loop load generator for ClickHouse's native protocol: a thread for each connection, and prebuilt packets."""

from __future__ import annotations

import socket
import struct
import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from events import Row
from load import LoadResult
from sql import HOST, QueryError

REVISION = 54453
"""That of Debian's clickhouse-driver."""
HELLO, DATA, EXCEPTION, PROGRESS, END_OF_STREAM, PROFILE_EVENTS = 0, 1, 2, 3, 5, 14
CLIENT_QUERY, CLIENT_DATA = 1, 2
BLOCK_INFO = b"\x01\x00\x02\xff\xff\xff\xff\x00"
DICTIONARY_HEAD = struct.pack("<QQ", 1, 0x600)
"""The layout's version, and the flags for a dictionary of the block's own with indexes of one byte."""


def data_packet(rows: Iterable[Row]) -> bytes:
    """The events as one uncompressed block."""
    times, users, kinds, urls, durations, countries = zip(*rows, strict=True)
    count = len(times)
    return _block(
        count,
        _strings("event_time", "DateTime") + struct.pack(f"<{count}I", *times),
        _strings("user_id", "UInt64") + struct.pack(f"<{count}Q", *users),
        _strings("event_type", "LowCardinality(String)") + _dictionary(kinds),
        _strings("url", "String", *urls),
        _strings("duration_ms", "UInt32") + struct.pack(f"<{count}I", *durations),
        _strings("country", "LowCardinality(String)") + _dictionary(countries),
    )


def send_all(port: int, statement: str, bodies: Iterable[bytes], connections: int, seconds: float) -> LoadResult:
    """Inserts each body, which is one or more Data packets. No insert starts after `seconds`."""
    pending, lock = enumerate(bodies), threading.Lock()
    result = LoadResult(started_at=time.monotonic())

    def keep_sending() -> None:
        with socket.create_connection((HOST, port), timeout=120) as opened:
            connection = _Connection(opened)
            while time.monotonic() < result.started_at + seconds:
                with lock:
                    item = next(pending, None)
                if item is None:
                    return
                (index, body), sent_at = item, time.monotonic()
                try:
                    connection.insert(statement, body)
                    result.latencies_s[index] = time.monotonic() - sent_at
                except QueryError as refusal:
                    result.failures[index] = str(refusal)

    with ThreadPoolExecutor(connections) as threads:
        for sender in [threads.submit(keep_sending) for _ in range(connections)]:
            sender.result()
    result.elapsed_s = time.monotonic() - result.started_at
    return result


class _Connection:
    def __init__(self, opened: socket.socket) -> None:
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._send, self._read = opened.sendall, opened.makefile("rb").read
        self._send(_numbers(HELLO) + _strings("bench") + _numbers(1, 0, REVISION) + _strings("", "default", ""))
        self._read_until(HELLO)

    def insert(self, statement: str, body: bytes) -> None:
        # It has no ID, nothing about its client, no settings and no secret. It is run to the end, uncompressed.
        self._send(_numbers(CLIENT_QUERY, 0, 0, 0, 0, 2, 0) + _strings(statement) + _block(0))
        self._read_until(DATA)
        self._send(body)
        self._send(_block(0))
        self._read_until(END_OF_STREAM)

    def _read_until(self, wanted: int) -> None:
        kind = None
        while kind != wanted:
            kind = self._number()
            if kind == HELLO:
                self._skip("snnnssn")
            elif kind in (DATA, PROFILE_EVENTS):
                self._string()
                self._read(len(BLOCK_INFO))
                self._skip("n" + "ss" * self._number())  # These blocks have no rows.
            elif kind == PROGRESS:
                self._skip("nnnnn")
            elif kind == EXCEPTION:
                self._read(4)
                _name, message, _trace, _is_nested = self._string(), self._string(), self._string(), self._number()
                raise QueryError(message)
            elif kind != END_OF_STREAM:
                raise RuntimeError(f"unexpected packet of the type {kind}")

    def _skip(self, fields: str) -> None:
        """Skips a string for each s, and a number for each n."""
        for field in fields:
            (self._string if field == "s" else self._number)()

    def _string(self) -> str:
        return self._read(self._number()).decode(errors="replace")

    def _number(self) -> int:
        byte = self._read(1)
        if not byte:
            raise ConnectionResetError("closed before a complete answer")
        return byte[0] if byte[0] < 0x80 else byte[0] & 0x7F | self._number() << 7


def _block(rows: int, *columns: bytes) -> bytes:
    return b"".join([_numbers(CLIENT_DATA), _strings(""), BLOCK_INFO, _numbers(len(columns), rows), *columns])


def _dictionary(values: Sequence[str]) -> bytes:
    indexes = {value: index for index, value in enumerate(dict.fromkeys(["", *values]))}
    keys = struct.pack("<Q", len(indexes)) + _strings(*indexes)
    return DICTIONARY_HEAD + keys + struct.pack("<Q", len(values)) + bytes(map(indexes.__getitem__, values))


def _strings(*texts: str) -> bytes:
    """Every string here is ASCII and under 128 bytes, so its length is one byte."""
    return "".join(f"{len(text):c}{text}" for text in texts).encode("ascii")


def _numbers(*numbers: int) -> bytes:
    return b"".join(bytes([n]) if n < 0x80 else bytes([n & 0x7F | 0x80]) + _numbers(n >> 7) for n in numbers)
