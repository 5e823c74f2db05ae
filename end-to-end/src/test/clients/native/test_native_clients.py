"""Debian's clickhouse-client and clickhouse-driver against the gateway's native port, $SHARDGATE_TCP_PORT.

Tables are made and checked over HTTP, at $SHARDGATE_URL. $CLICKHOUSE_URLS lists the shards, if they are ClickHouse.
"""

import os
import subprocess
import unittest
from collections.abc import Sequence
from datetime import date, datetime, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import urlopen
from uuid import UUID, uuid4

from clickhouse_driver import Client
from clickhouse_driver.errors import ServerException

URL = os.environ["SHARDGATE_URL"]
HOST, PORT = str(urlsplit(URL).hostname), os.environ["SHARDGATE_TCP_PORT"]
SERVERS = os.environ.get("CLICKHOUSE_URLS", "").replace(",", " ").split()
PLAIN_ENGINE = "MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 100"
ENGINE = PLAIN_ENGINE if SERVERS else "ReplicatedMergeTree ORDER BY id"
WHO = "00112233-4455-6677-8899-aabbccddeeff"


class Sample(NamedTuple):
    type: str
    text: str
    """The value in TabSeparated."""
    value: Any


def integers(*widths: int) -> list[Sample]:
    signed = [Sample(f"Int{bits}", str(1 - 2 ** (bits - 1)), 1 - 2 ** (bits - 1)) for bits in widths]
    return signed + [Sample(f"UInt{bits}", str(2**bits - 2), 2**bits - 2) for bits in widths]


KNOWN_TO_BOTH = [
    *integers(8, 16, 32, 64),
    Sample("Float32", "-1.5", -1.5),
    Sample("Float64", "0.1", 0.1),
    Sample("Decimal(9, 2)", "-1234567.89", Decimal("-1234567.89")),
    Sample("Decimal(18, 4)", "12345678901234.5678", Decimal("12345678901234.5678")),
    Sample("Decimal(38, 2)", "-1234567890123456789012.25", Decimal("-1234567890123456789012.25")),
    Sample("String", "né\\t\\'", "né\t'"),
    Sample("FixedString(3)", "abc", "abc"),
    Sample("Date", "2025-03-04", date(2025, 3, 4)),
    Sample("DateTime", "2025-03-04 05:06:07", datetime(2025, 3, 4, 5, 6, 7)),
    Sample("DateTime('Asia/Tokyo')", "2025-03-04 14:06:07", datetime(2025, 3, 4, 5, 6, 7, tzinfo=timezone.utc)),
    Sample("UUID", WHO, UUID(WHO)),
    Sample("Enum8('a' = -1, 'b' = 2)", "b", "b"),
    Sample("Enum16('a' = -1, 'b' = 300)", "b", "b"),
    Sample("Array(Array(Nullable(Int32)))", "[[1,NULL],[]]", [[1, None], []]),
    Sample("Tuple(UInt8, String)", "(1,'a')", (1, "a")),
    Sample("Nullable(String)", "\\N", None),
    Sample("Nullable(UInt8)", "7", 7),
    Sample("LowCardinality(String)", "low", "low"),
    Sample("LowCardinality(Nullable(String))", "\\N", None),
    Sample("Array(LowCardinality(String))", "['a','b','a']", ["a", "b", "a"]),
]
KNOWN_TO_THE_DRIVER = [
    *KNOWN_TO_BOTH,
    *integers(128, 256),
    Sample("Decimal(76, 2)", "-1234567890123456789012.25", Decimal("-1234567890123456789012.25")),
    Sample("Bool", "true", True),
    Sample("Date32", "1930-01-02", date(1930, 1, 2)),
    Sample("DateTime64(3, 'UTC')", "2025-03-04 05:06:07.089", datetime(2025, 3, 4, 5, 6, 7, 89000, timezone.utc)),
    Sample("IPv4", "192.0.2.1", IPv4Address("192.0.2.1")),
    Sample("IPv6", "2001:db8::1", IPv6Address("2001:db8::1")),
    Sample("Map(String, Array(UInt8))", "{'k':[1,2]}", {"k": [1, 2]}),
    Sample("Tuple(lat Float64, name String)", "(0.5,'a')", (0.5, "a")),
    Sample("SimpleAggregateFunction(sum, UInt64)", "5", 5),
]


def over_http(statement: str, url: str = URL) -> str:
    with urlopen(url, statement.encode()) as reply:
        return str(reply.read().decode())


def lines_of(samples: Sequence[Sample], count: int) -> str:
    values = "\t".join(sample.text for sample in samples)
    return "".join(f"{number}\t{values}\n" for number in range(count))


class InADatabase(unittest.TestCase):
    def setUp(self) -> None:
        self.database = f"native_{uuid4().hex}"
        self.define(f"CREATE DATABASE {self.database}")
        self.addCleanup(self.define, f"DROP DATABASE {self.database}")

    def create_events(self, *types: str) -> None:
        table = f"{self.database}.events"
        columns = "".join(f", c{number} {each}" for number, each in enumerate(types))
        self.define(f"CREATE TABLE {table}_local (id UInt32{columns}) ENGINE = {ENGINE}")
        self.define(
            f"CREATE TABLE {table} AS {table}_local ENGINE = Distributed(my_cluster, {self.database}, events_local, id)"
        )

    def define(self, statement: str) -> None:
        """Stands in for ON CLUSTER, which the test servers lack. The gateway passes the statement to the first."""
        for url in [*SERVERS[1:], URL]:
            over_http(statement, url)

    def stored(self) -> str:
        over_http(f"SYSTEM FLUSH DISTRIBUTED {self.database}.events")
        return over_http(f"SELECT * FROM {self.database}.events ORDER BY id")


class CommandLineClient(InADatabase):
    def client(self, query: str, *options: str, rows: str = "") -> subprocess.CompletedProcess[str]:
        command = ["clickhouse-client", "--host", HOST, "--port", PORT, "--database", self.database, *options]
        return subprocess.run([*command, "--query", query], input=rows, capture_output=True, text=True, timeout=120)

    def run_query(self, query: str, *options: str, rows: str = "") -> str:
        done = self.client(query, *options, rows=rows)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_every_type_is_stored_once_however_a_retry_is_sent_and_reads_back(self) -> None:
        self.create_events(*(sample.type for sample in KNOWN_TO_BOTH))
        rows = lines_of(KNOWN_TO_BOTH, 100)
        ways = (["--compression=0"], ["--max_insert_block_size=7"], ["--network_compression_method=zstd"])
        for options in ways:
            self.run_query("INSERT INTO events FORMAT TabSeparated", *options, rows=rows)
        self.assertEqual(self.stored(), rows)
        for options in ways:
            self.assertEqual(self.run_query("SELECT * FROM events ORDER BY id", *options), rows)

    def test_a_bad_last_row_stores_nothing(self) -> None:
        self.create_events()
        done = self.client("INSERT INTO events FORMAT TabSeparated", "--max_insert_block_size=1", rows="1\n2\nx\n")
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(self.stored(), "")

    def test_a_script_keeps_its_session_and_fills_defaults(self) -> None:
        self.create_events("String DEFAULT concat('row ', toString(id))")
        script = "SET insert_distributed_sync = 1; INSERT INTO events (id) VALUES (1)\n; SELECT c0 FROM events"
        self.assertEqual(self.run_query(script, "--multiquery"), "row 1\n")

    def test_an_error_has_its_code(self) -> None:
        self.assertEqual(self.client("SELECT * FROM missing").returncode, 60)


class PythonDriver(InADatabase):
    def setUp(self) -> None:
        super().setUp()
        self.driver = Client(HOST, port=int(PORT), database=self.database)
        self.addCleanup(self.driver.disconnect)

    def test_every_type_is_stored_once_and_reads_back(self) -> None:
        self.create_events(*(sample.type for sample in KNOWN_TO_THE_DRIVER))
        rows = [(number, *(sample.value for sample in KNOWN_TO_THE_DRIVER)) for number in range(100)]
        for block_size in (1000, 7):
            self.driver.execute("INSERT INTO events VALUES", rows, settings={"insert_block_size": block_size})
        self.assertEqual(self.stored(), lines_of(KNOWN_TO_THE_DRIVER, 100))
        self.assertEqual(self.driver.execute("SELECT * FROM events ORDER BY id"), rows)

    def test_json_is_inserted_as_text_and_nested_columns_as_arrays(self) -> None:
        self.create_events("JSON", "Nested(a UInt8, b String)")
        self.driver.execute("INSERT INTO events VALUES", [(1, '{"k": "v"}', [1, 2], ["x", "y"])])
        self.assertEqual(self.stored(), "1\t{\"k\":\"v\"}\t[1,2]\t['x','y']\n")
        self.assertEqual(self.driver.execute("SELECT toString(c0), c1.b FROM events"), [('{"k":"v"}', ["x", "y"])])

    def test_a_token_stands_in_for_the_rows(self) -> None:
        self.create_events()
        for rows in ([(0,)], [(3,)]):
            self.driver.execute("INSERT INTO events VALUES", rows, settings={"insert_deduplication_token": "batch 1"})
        self.assertEqual(self.stored(), "0\n")

    def test_a_long_result_streams_and_an_empty_one_has_its_columns(self) -> None:
        self.assertEqual(sum(n for (n,) in self.driver.execute_iter("SELECT * FROM numbers(300000)")), 44999850000)
        self.assertEqual(self.driver.execute("SELECT 1 AS n WHERE 0", with_column_types=True), ([], [("n", "UInt8")]))

    def test_an_error_has_its_code(self) -> None:
        with self.assertRaises(ServerException) as caught:
            self.driver.execute("INSERT INTO missing VALUES", [(1,)])
        self.assertEqual(caught.exception.code, 60)
