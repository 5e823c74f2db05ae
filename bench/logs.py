"""Reproducible wide rows, shaped like OpenTelemetry logs, for the table `schema.LOGS`."""

from __future__ import annotations

import json
import random
import struct
import time
from collections.abc import Iterable
from typing import NamedTuple

from events import COUNTRIES, SECTIONS, START_TIME, UINT64_MASK, USERS, WORDS

ROW_INTERVAL_NS = 5_000_000
OPEN_TRACES = 50
PODS = 120
SERVICES = "storefront cart checkout payments search catalog accounts shipping mailer pricing reviews stock".split()
SEVERITIES = (("INFO", 9),) * 14 + (("DEBUG", 5),) * 3 + (("WARN", 13),) * 2 + (("ERROR", 17),)
METHODS = ("GET",) * 6 + ("POST",) * 3 + ("DELETE",)
MESSAGES = {
    "http.access": '10.{a}.{b}.{c} "{method} /{section}/{word}-{item}?session={token}&page={a}" answered {status} with'
    " {size} bytes in {ms} ms; request {request}, user {user}, etag {digest}, upstream 10.{c}.{a}.{b}:8443",
    "db.pool": "Statement {request} took {ms} ms on connection {a}: SELECT id, price, stock FROM {section} WHERE"
    " owner = {user} AND sku IN ('{word}-{item}', '{token}') LIMIT {b}; read {size} bytes, plan {digest}",
    "queue.consumer": "Handled message {request} from {section}-events, partition {a}, offset {item}{b}, after {ms} ms."
    ' Payload: {{"user":{user},"item":"{word}-{item}","bytes":{size},"token":"{token}","signature":"{digest}"}}',
    "cache": "Entry {section}:{word}:{token} of user {user} was stale by {ms} ms, so {size} bytes were loaded from"
    " 10.{a}.{b}.{c}:6379. Its version went from {request} to {digest}, and it expires in {item} ms",
    "rpc.client": "Call {request} to {section} for user {user} ended with {status} after {ms} ms, retry key {digest}\n"
    "\tat shop.{section}.Client.send(Client.java:{a})\n\tat shop.{section}.Retry.run(Retry.java:{b})\n"
    "\tat shop.web.Handler.handle(Handler.java:{c})\nCaused by: no lease on {word}-{item} for session {token}",
}
LOGGERS = tuple(MESSAGES)

_json = json.JSONEncoder(separators=(",", ":")).encode


class Row(NamedTuple):
    logged_at: str
    trace_id: str
    span_id: str
    severity: str
    severity_rank: int
    service: str
    logger: str
    message: str
    resource: dict[str, str]
    attributes: dict[str, str]


class LogSource:
    """Rows in rising time order. A pod repeats its resource, a trace has about five rows, and no message repeats."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._position = 0
        self._pods = [self._new_pod() for _ in range(PODS)]
        self._traces = [self._hex(32) for _ in range(OPEN_TRACES)]

    def take(self, count: int) -> list[Row]:
        return [self._new_row() for _ in range(count)]

    def _new_row(self) -> Row:
        uniform, bits, choice = self._random.random, self._random.getrandbits, self._random.choice
        self._position += 1
        seconds, nanoseconds = divmod(self._position * ROW_INTERVAL_NS + bits(22), 10**9)
        logged_at = f"{time.strftime('%Y-%m-%d %H:%M:%S', time.gmtime(START_TIME + seconds))}.{nanoseconds:09}"
        trace = int(OPEN_TRACES * uniform())
        if uniform() < 0.2:
            self._traces[trace] = self._hex(32)
        pod = self._pods[int(PODS * uniform() ** 2)]
        severity, rank = choice(SEVERITIES)
        logger, method, section = choice(LOGGERS), choice(METHODS), choice(SECTIONS)
        status = {"ERROR": "503", "WARN": "429"}.get(severity, "200")
        user, request = str(int(USERS * uniform() ** 2)), self._hex(24)
        message = MESSAGES[logger].format(
            a=bits(8),
            b=bits(8),
            c=bits(8),
            method=method,
            section=section,
            word=choice(WORDS),
            item=bits(17),
            token=self._hex(32),
            status=status,
            size=bits(16),
            ms=bits(14) / 10,
            request=request,
            user=user,
            digest=self._hex(64),
        )
        attributes = {"thread.name": f"worker-{bits(4)}", "user.id": user, "request.id": request}
        if logger == "http.access":
            attributes |= {"http.request.method": method, "http.route": f"/{section}/:id", "country": choice(COUNTRIES)}
        if logger == "http.access" or status != "200":
            attributes["http.response.status_code"] = status
        service, trace_id = pod["service.name"], self._traces[trace]
        return Row(logged_at, trace_id, self._hex(16), severity, rank, service, logger, message, pod, attributes)

    def _new_pod(self) -> dict[str, str]:
        service = self._random.choice(SERVICES)
        return {
            "service.name": service,
            "service.version": f"2.{SERVICES.index(service)}.{self._random.randrange(2)}",
            "deployment.environment.name": "production",
            "cloud.availability_zone": f"europe-{self._random.choice('abc')}",
            "k8s.node.name": f"node-{self._random.randrange(24)}",
            "k8s.pod.name": f"{service}-{self._hex(9)}-{self._hex(5)}",
        }

    def _hex(self, digits: int) -> str:
        return f"{self._random.getrandbits(4 * digits):0{digits}x}"


def json_each_row(rows: Iterable[Row]) -> bytes:
    return "".join(f"{_json(row._asdict())}\n" for row in rows).encode()


def numbered(row: Row, number: int) -> Row:
    """A row on the same shard that differs for each number."""
    return row._replace(span_id=f"{number:016x}")


def hours_later(body: bytes, hours: int) -> bytes:
    """Moves rows of the source's first hour. Otherwise a merge would put each beside its copies and shrink them."""
    first, later = (time.strftime('"%Y-%m-%d %H:', time.gmtime(START_TIME + 3600 * n)).encode() for n in (0, hours))
    return body.replace(first, later)


def shard_of(row: Row, shards: int) -> int:
    """The zero-based shard of the row under the key cityHash64(trace_id), with equal weights."""
    return _city_hash64(row.trace_id.encode()) % shards


def _city_hash64(text: bytes) -> int:
    """ClickHouse's cityHash64 of a string of exactly 32 bytes."""
    a, b, d, c = struct.unpack("<4Q", text)
    a, c, d = a * 0xB492B66FBE98F273, c * 0x9AE16A3B2F90404F, d * 0xC3A5C85C97CB3127
    low = _rotate(a - b, 43) + _rotate(c, 30) + d
    high = a + _rotate(b ^ 0xC949D7C7509E6557, 20) - c + len(text)
    return _multiply(_mix(high ^ _mix(low ^ high)))


def _rotate(value: int, bits: int) -> int:
    value &= UINT64_MASK
    return value >> bits | value << (64 - bits)


def _multiply(value: int) -> int:
    return value * 0x9DDFEA08EB382D69 & UINT64_MASK


def _mix(value: int) -> int:
    product = _multiply(value)
    return product ^ product >> 47
