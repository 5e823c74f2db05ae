"""The shapes of the tables that the scripts fill. Every system creates its tables from these."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Schema:
    columns: str
    keys: str
    """The local table's PARTITION BY and ORDER BY."""
    sharding_key: str


EVENTS = Schema(
    "(event_time DateTime, user_id UInt64, event_type LowCardinality(String),"
    " url String, duration_ms UInt32, country LowCardinality(String))",
    "PARTITION BY toYYYYMM(event_time) ORDER BY (event_type, event_time)",
    "cityHash64(user_id)",
)

LOGS = Schema(
    "(logged_at DateTime64(9), trace_id String, span_id String, severity LowCardinality(String), severity_rank UInt8,"
    " service LowCardinality(String), logger LowCardinality(String), message String,"
    " resource Map(LowCardinality(String), String), attributes Map(LowCardinality(String), String))",
    "PARTITION BY toDate(logged_at) ORDER BY (service, logged_at)",
    "cityHash64(trace_id)",
)
