"""Reproducible web-analytics rows, and their encodings."""

from __future__ import annotations

import random
import struct
import time
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, cycle

Row = tuple[int, int, str, str, int, str]
"""event_time, user_id, event_type, url, duration_ms, country"""

START_TIME = 1_773_100_800  # 2026-03-10 00:00:00 UTC
ROWS_PER_SECOND = 200
MAX_LATENESS_S = 30
USERS = 200_000
PAGES = 20_000
EVENT_TYPES = ("page_view", "click", "scroll", "search", "add_to_cart", "login", "purchase", "signup")
COUNTRIES = "US IN DE GB BR FR JP CA ES IT MX AU NL PL KR SE TR ID AR ZA".split()
SECTIONS = ("products", "blog", "docs", "search", "category", "account", "help")
WORDS = "red blue steel wooden compact wireless lamp chair kettle jacket guide review setup sale".split()
UINT64_MASK = (1 << 64) - 1


class EventSource:
    """Rows in roughly rising time order within one month, with skewed users, pages and countries."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._position = 0
        self._users = [self._random.getrandbits(40) for _ in range(USERS)]
        self._pages = [self._new_page() for _ in range(PAGES)]

    def take(self, count: int) -> list[Row]:
        uniform, bits = self._random.random, self._random.getrandbits
        positions = range(self._position, self._position + count)
        self._position += count
        times = [START_TIME + p // ROWS_PER_SECOND - int(MAX_LATENESS_S * uniform() ** 4) for p in positions]
        users = [self._users[int(USERS * uniform() ** 2)] for _ in positions]
        urls = [f"{page}?ref={bits(32):08x}" if uniform() < 0.2 else page for page in self._zipf(self._pages, count)]
        durations = [int(20 + 30_000 * uniform() ** 6) for _ in positions]
        types, countries = self._zipf(EVENT_TYPES, count), self._zipf(COUNTRIES, count)
        return list(zip(times, users, types, urls, durations, countries, strict=True))

    def _zipf(self, values: list[str] | tuple[str, ...], count: int) -> list[str]:
        return self._random.choices(values, cum_weights=_zipf_weights(len(values)), k=count)

    def _new_page(self) -> str:
        slug = "-".join(self._random.sample(WORDS, self._random.randint(1, 3)))
        return f"https://shop.example/{self._random.choice(SECTIONS)}/{slug}-{self._random.randrange(100_000)}"


def json_each_row(rows: Iterable[Row]) -> bytes:
    return "".join(
        f'{{"event_time":"{_date_time(at)}","user_id":{user},"event_type":"{kind}",'
        f'"url":"{url}","duration_ms":{duration},"country":"{country}"}}\n'
        for at, user, kind, url, duration, country in rows
    ).encode()


def small_inserts(seed: int) -> Iterator[bytes]:
    """Endless JSON bodies of ten rows, cheap enough to make while sending. A counter keeps any two apart."""
    source = EventSource(seed)
    halves = [json_each_row(source.take(10)).split(b'"user_id":', 1) for _ in range(5000)]
    tails = [(head, tail[tail.index(b",") :]) for head, tail in halves]
    for number, (head, tail) in enumerate(cycle(tails)):
        yield b'%b"user_id":%d%b' % (head, number, tail)


def row_binary(rows: Iterable[Row]) -> bytes:
    """Every generated string is ASCII and under 128 bytes, so its length is one byte."""
    head, uint32 = struct.Struct("<IQ").pack, struct.Struct("<I").pack
    return b"".join(
        head(at, user)
        + f"{len(kind):c}{kind}{len(url):c}{url}".encode()
        + uint32(duration)
        + f"{len(country):c}{country}".encode()
        for at, user, kind, url, duration, country in rows
    )


def numbered(row: Row, number: int) -> Row:
    """A row on the same shard that differs for each number."""
    return (*row[:4], number, row[5])


def tab_separated_lines(rows: Iterable[Row]) -> list[bytes]:
    """The rows as `SELECT * ... FORMAT TabSeparated` prints them on a UTC server."""
    return [
        f"{_date_time(at)}\t{user}\t{kind}\t{url}\t{duration}\t{country}".encode()
        for at, user, kind, url, duration, country in rows
    ]


def shard_of(row: Row, shards: int) -> int:
    """The zero-based shard of the row under the key cityHash64(user_id), with equal weights."""
    return city_hash64(row[1]) % shards


@cache
def city_hash64(value: int) -> int:
    """ClickHouse's cityHash64 of one UInt64, which for integers is a salted MurmurHash3 finalizer."""
    value ^= 0x4CF2D2BAAE6DA887
    for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        value = ((value ^ (value >> 33)) * multiplier) & UINT64_MASK
    return value ^ (value >> 33)


@cache
def _zipf_weights(count: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


@cache
def _date_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(seconds))
