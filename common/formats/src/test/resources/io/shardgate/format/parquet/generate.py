"""Writes the Parquet files beside this script, each with the program that its name begins with.

    micromamba create -p /tmp/writers -c conda-forge pyarrow=25 python-duckdb=1.5 pyspark=4.1
    /tmp/writers/bin/python generate.py http://127.0.0.1:8123

The argument is a ClickHouse 26.7 server. Spark needs Java 17.
"""

import os
import shutil
import sys
import tempfile
import urllib.parse
import urllib.request
import uuid
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

HERE = Path(__file__).parent
UTC = timezone.utc
UUID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")

# Every file named *-orders-* has these rows 40 times, with IDs from 0.
COLUMNS = {
    "name": (pa.string(), ["Zoë", "", None]),
    "price": (pa.decimal128(12, 2), [Decimal("19.99"), Decimal("-0.01"), None]),
    "day": (pa.date32(), [date(2025, 3, 4), date(1969, 12, 31), None]),
    "at": (
        pa.timestamp("us", "UTC"),
        [datetime(2025, 3, 4, 5, 6, 7, 123456, UTC), datetime(1969, 12, 31, 23, 59, 59, 999999, UTC), None],
    ),
    "ratio": (pa.float64(), [0.1, float("-inf"), None]),
    "ok": (pa.bool_(), [True, False, None]),
    "tags": (pa.list_(pa.string()), [["a", None, "b"], [], None]),
    "counts": (pa.map_(pa.string(), pa.int32()), [[("x", 1), ("y", None)], [], None]),
    "place": (
        pa.struct({"lat": pa.float32(), "city": pa.string()}),
        [{"lat": 59.5, "city": "Oslo"}, {"lat": None, "city": None}, None],
    ),
    "items": (
        pa.list_(pa.struct({"sku": pa.string(), "qty": pa.int16()})),
        [[{"sku": "p", "qty": 2}, {"sku": "q", "qty": -3}], [], None],
    ),
    "grid": (pa.list_(pa.list_(pa.int64())), [[[1, 2], [], [3]], [[]], None]),
}
ORDERS = pa.table(
    {"id": pa.array(range(120), pa.int32())}
    | {name: pa.array(values * 40, kind) for name, (kind, values) in COLUMNS.items()}
)


def arrow():
    def write(name, table, **options):
        pq.write_table(table, HERE / f"arrow-{name}.parquet", store_schema=False, **options)

    for codec in "snappy", "gzip", "lz4", "brotli":
        write(f"orders-{codec}", ORDERS, compression=codec)
    write("orders-pages", ORDERS, compression="none", row_group_size=70, data_page_size=1, write_batch_size=32)
    write("orders-checksums", ORDERS, compression="none", write_page_checksum=True)
    encodings = {
        "id": "DELTA_BINARY_PACKED",
        "name": "DELTA_BYTE_ARRAY",
        "price": "BYTE_STREAM_SPLIT",
        "day": "BYTE_STREAM_SPLIT",
        "at": "DELTA_BINARY_PACKED",
        "ratio": "BYTE_STREAM_SPLIT",
        "ok": "RLE",
        "tags.list.element": "DELTA_LENGTH_BYTE_ARRAY",
    }
    for codec in "zstd", "none":
        options = {"data_page_version": "2.0", "use_dictionary": False, "column_encoding": encodings}
        write(f"orders-v2-{codec}", ORDERS, compression=codec, **options)

    types = {
        "millis": pa.array([1741064767123, -1], pa.timestamp("ms", "Asia/Tokyo")),
        "naive": pa.array([1741064767123456, -1], pa.timestamp("us")),
        "nanos": pa.array([1741064767123456789, -1], pa.timestamp("ns", "UTC")),
        "late": pa.array([datetime(2025, 1, 1), datetime(9999, 12, 31)], pa.timestamp("us")),
        "early": pa.array([date(2025, 1, 1), date(1, 1, 1)]),
        "clock": pa.array([time(1, 2, 3, 4000), time(0)], pa.time32("ms")),
        "u8": pa.array([255, 0], pa.uint8()),
        "u32": pa.array([1, 2**32 - 1], pa.uint32()),
        "u64": pa.array([1, 2**64 - 1], pa.uint64()),
        "i64": pa.array([1, -(2**63)], pa.int64()),
        "half": pa.array([b"\x00\xbe", b"\x01\x00"], pa.binary(2)).view(pa.float16()),
        "real": pa.array([2.0, 1.5]),
        "wide": pa.array([Decimal("1.5"), Decimal("-" + "9" * 66 + "." + "9" * 10)], pa.decimal256(76, 10)),
        "uuid": pa.array([UUID.bytes, bytes(16)], pa.uuid()),
        "fixed": pa.array([UUID.bytes, b"\x01" + bytes(15)], pa.binary(16)),
        "raw": pa.array([b"\xff\x00", b""]),
        "word": pa.array(["red", "blue"]).dictionary_encode(),
        "json": pa.array(['{"b":1,"a":[2]}', "{}"], pa.json_()),
        "nothing": pa.nulls(2),
        "lists": pa.array([[1, 2, 3], [None, 4, 300]]),
    }
    write("types", pa.table(types))
    write("empty", ORDERS.select(["id"]).slice(0, 0))
    deep = [1]
    for _ in range(70):
        deep = [deep]
    write("deep", pa.table({"v": [deep]}))
    repeated = pa.DictionaryArray.from_arrays(pa.array([0] * 100_000, pa.int32()), ["x" * 100_000])
    write("inflating", pa.table({"v": repeated, "list": [[0] * 300_000] + [[]] * 99_999}), compression="zstd")


def spark():
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    session = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()

    def write(name, rows, **options):
        with tempfile.TemporaryDirectory() as folder:
            rows.write.mode("overwrite").options(**options).parquet(folder)
            shutil.copy(next(Path(folder).glob("*.parquet")), HERE / f"spark-{name}.parquet")

    orders = session.read.parquet(str(HERE / "arrow-orders-snappy.parquet"))
    write("orders-snappy", orders)
    write("orders-v2-zstd", orders, compression="zstd", **{"parquet.writer.version": "v2"})
    # Hadoop cuts a long page into several LZ4 blocks.
    types = "repeat('ab', 300000) long, timestamp'2299-12-31 23:59:59.5Z' late, parse_json('1') variant"
    write("types", session.sql(f"SELECT {types}"), compression="lz4")
    session.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
    write("orders-legacy-lz4", orders, compression="lz4")
    # Lists whose elements cannot be NULL have only two levels.
    lists = "array(1, 2) ints, array(array(1), array(2, 3)) grid, array(named_struct('a', 1)) structs"
    write("two-levels", session.sql(f"SELECT {lists}"))


def duck():
    duckdb.register("orders", ORDERS)
    duckdb.sql(f"COPY orders TO '{HERE}/duckdb-orders-snappy.parquet'")
    duckdb.sql(f"COPY orders TO '{HERE}/duckdb-orders-v2-zstd.parquet' (COMPRESSION zstd, PARQUET_VERSION v2)")
    types = f"'{UUID}'::UUID uuid, 'red'::ENUM('red', 'blue') word, -1.5::DECIMAL(4, 1) small, INTERVAL 1 DAY span"
    duckdb.sql(f"COPY (SELECT {types}) TO '{HERE}/duckdb-types.parquet'")


def clickhouse(url):
    def run(sql, body=b" "):
        with urllib.request.urlopen(f"{url}/?{urllib.parse.urlencode({'query': sql})}", body) as reply:
            return reply.read()

    run(
        """CREATE OR REPLACE TABLE orders (id Int32, name Nullable(String), price Nullable(Decimal(12, 2)),
        day Nullable(Date32), at Nullable(DateTime64(6)), ratio Nullable(Float64), ok Nullable(Bool),
        tags Array(Nullable(String)), counts Map(String, Nullable(Int32)),
        place Tuple(lat Nullable(Float32), city Nullable(String)), items Nested(sku String, qty Int16),
        grid Array(Array(Int64))) ENGINE = Memory"""
    )
    run("INSERT INTO orders FORMAT Parquet", (HERE / "arrow-orders-snappy.parquet").read_bytes())
    for codec in "zstd", "lz4":
        sql = f"SELECT * FROM orders SETTINGS output_format_parquet_compression_method = '{codec}' FORMAT Parquet"
        (HERE / f"clickhouse-orders-{codec}.parquet").write_bytes(run(sql))
    run("DROP TABLE orders")
    types = f"""toInt128(-2) i128, toUInt256(-1) u256, toUUID('{UUID}') uuid, toIPv4('255.0.0.1') v4,
        toIPv6('2001:db8::1') v6, 'red'::Enum8('red' = 5) word, toDateTime(4294967295, 'Asia/Tokyo') at,
        toDateTime64('2025-03-04 05:06:07.1234567', 7, 'UTC') fine, (1, 'a') pair, toFixedString('a', 2) fixed,
        '{{"a":1}}'::JSON json, toDecimal256(-1.5, 1) wide"""
    (HERE / "clickhouse-types.parquet").write_bytes(run(f"SELECT {types} FORMAT Parquet"))


if __name__ == "__main__":
    arrow()
    duck()
    clickhouse(sys.argv[1])
    spark()
