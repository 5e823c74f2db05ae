"""clickhouse-connect against the gateway at $SHARDGATE_URL. $CLICKHOUSE_URLS lists its shards, if ClickHouse."""

import os
import unittest
import uuid
from datetime import date, datetime, timezone
from decimal import Decimal
from ipaddress import IPv4Address
from typing import Any
from urllib.request import urlopen

import clickhouse_connect
from clickhouse_connect.driver.exceptions import DatabaseError

URL = os.environ.get("SHARDGATE_URL", "http://127.0.0.1:8123")
SERVERS = os.environ.get("CLICKHOUSE_URLS", "").replace(",", " ").split()
PLAIN_ENGINE = "MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 100"
ENGINE = PLAIN_ENGINE if SERVERS else "ReplicatedMergeTree ORDER BY id"
COLUMNS = """id UInt32, name String, kind LowCardinality(String), at DateTime64(3, 'UTC'), day Date,
    price Decimal(18, 2), score Nullable(Float64), tags Array(String), counts Map(String, UInt8), who UUID, ip IPv4"""
AT = datetime(2025, 3, 4, 5, 6, 7, 89000, timezone.utc)


def row(number: int) -> tuple[Any, ...]:
    return (
        number,
        f"né\t'{number}",
        f"kind {number % 3}",
        AT,
        date(2025, 3, 4),
        Decimal("1.25"),
        None if number % 2 else 0.5,
        ["a", "b"],
        {"k": 1},
        uuid.UUID(int=number),
        IPv4Address(number),
    )


ROWS = [row(number) for number in range(10_000)]


class DefaultSettings(unittest.TestCase):
    options: dict[str, Any] = {}

    def setUp(self) -> None:
        self.client = clickhouse_connect.get_client(dsn=URL, **self.options)
        self.addCleanup(self.client.close)
        database = f"python_{uuid.uuid4().hex}"
        self.table = f"{database}.events"
        self.define(f"CREATE DATABASE {database}")
        self.addCleanup(self.define, f"DROP DATABASE {database}")
        self.define(f"CREATE TABLE {self.table}_local ({COLUMNS}) ENGINE = {ENGINE}")
        self.define(
            f"CREATE TABLE {self.table} AS {self.table}_local"
            f" ENGINE = Distributed(my_cluster, {database}, events_local, id)"
        )

    def define(self, statement: str) -> None:
        """Stands in for ON CLUSTER, which the test servers lack. The gateway passes the statement to the first."""
        for server in SERVERS[1:]:
            urlopen(server, statement.encode()).close()
        self.client.command(statement)

    def select(self, query: str, parameters: dict[str, Any] | None = None) -> list[tuple[Any, ...]]:
        self.client.command(f"SYSTEM FLUSH DISTRIBUTED {self.table}")
        result = self.client.query(query, parameters, query_tz="UTC", tz_mode="aware")
        return [tuple(each) for each in result.result_rows]

    def test_a_retried_insert_is_stored_once_and_reads_back(self) -> None:
        self.assertTrue(self.client.ping())
        for _ in range(2):
            self.assertEqual(self.client.insert(self.table, ROWS).written_rows, 10_000)
        self.assertEqual(self.select(f"SELECT count() FROM {self.table}"), [(10_000,)])
        self.assertTrue(self.select(f"SELECT * FROM {self.table} ORDER BY id") == ROWS)

    def test_a_token_stands_in_for_the_rows(self) -> None:
        for rows in (ROWS[:5], ROWS[5:20]):
            self.client.insert(self.table, rows, settings={"insert_deduplication_token": "batch 1"})
        self.assertEqual(self.select(f"SELECT count() FROM {self.table}"), [(5,)])

    def test_parameters_are_bound_by_either_side(self) -> None:
        self.client.insert(self.table, ROWS[:10])
        for placeholder in ("{name:String}", "%(name)s"):
            query = f"SELECT id FROM {self.table} WHERE name = {placeholder}"
            self.assertEqual(self.select(query, {"name": ROWS[7][1]}), [(7,)])

    def test_an_empty_result_has_its_columns(self) -> None:
        self.assertEqual(self.client.query(f"SELECT id, kind FROM {self.table} LIMIT 0").column_names, ("id", "kind"))

    def test_raw_text_is_inserted(self) -> None:
        self.client.raw_insert(self.table, ["id", "name"], b"1,a\n2,b\n", fmt="CSV")
        self.assertEqual(self.select(f"SELECT name FROM {self.table} ORDER BY id"), [("a",), ("b",)])

    def test_an_error_has_its_code(self) -> None:
        with self.assertRaisesRegex(DatabaseError, r"code: 60.*UNKNOWN_TABLE"):
            self.client.query("SELECT * FROM missing")


class ZstdAndForms(DefaultSettings):
    options = {"compress": "zstd", "form_encode_query_params": True}
