package io.shardgate.querylog.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.querylog.ProcessInfo;
import io.shardgate.querylog.QueryLogEntry;
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.querylog.Redaction;
import io.shardgate.querylog.StatementDescription;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.EnumType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The columns of the two tables, with the names and types that they have in ClickHouse 26.7. */
final class ActivityColumns {
    private static final DataType LABEL = new LowCardinalityType(SimpleType.STRING);
    private static final DataType MICROSECONDS = new DateTime64Type(6, null);
    private static final DataType COUNTERS = new MapType(LABEL, SimpleType.UINT64);
    private static final DataType ENTRY_TYPE = new EnumType(
            1,
            new TreeMap<>(Map.of(
                    1, "QueryStart", 2, "QueryFinish", 3, "ExceptionBeforeStart", 4, "ExceptionWhileProcessing")));

    private ActivityColumns() {}

    static SystemTable processes(String name, List<ProcessInfo> running) {
        SystemTable.Builder<ProcessInfo> table = SystemTable.perUser(name, user -> running);
        origin(table, SimpleType.STRING, ProcessInfo::origin);
        table.column(
                        "elapsed",
                        SimpleType.FLOAT64,
                        (each, into) -> ((LongColumn) into).append(Double.doubleToRawLongBits(each.elapsed())))
                .flag("is_cancelled", ProcessInfo::cancelled);
        statement(table, SimpleType.STRING, ProcessInfo::statement);
        Stream.of("read_rows", "read_bytes", "total_rows_approx", "written_rows", "written_bytes")
                .forEach(column -> table.empty(column, SimpleType.UINT64));
        return table.empty("memory_usage", SimpleType.INT64)
                .empty("peak_memory_usage", SimpleType.INT64)
                .empty("ProfileEvents", COUNTERS)
                .text("hostname", ProcessInfo::host)
                .text("process_id", ProcessInfo::processId)
                .build();
    }

    static SystemTable queryLog(String name, String host, List<QueryLogEntry> entries) {
        SystemTable.Builder<QueryLogEntry> table = SystemTable.perUser(name, user -> entries);
        text(table, "hostname", LABEL, each -> host);
        table.number(
                        "type",
                        ENTRY_TYPE,
                        each -> failureOf(each)
                                .map(failure -> failure.beforeStart() ? 3 : 4)
                                .orElse(2))
                .number(
                        "event_date",
                        SimpleType.DATE,
                        each -> LocalDate.ofInstant(each.time(), ZoneOffset.UTC).toEpochDay())
                .time("event_time", QueryLogEntry::time)
                .number("event_time_microseconds", MICROSECONDS, each -> micros(each.time()))
                .time("query_start_time", QueryLogEntry::startTime)
                .number("query_start_time_microseconds", MICROSECONDS, each -> micros(each.startTime()))
                .number("query_duration_ms", each -> each.durationMicros() / 1000)
                .number("written_rows", QueryLogEntry::writtenRows)
                .number("result_rows", QueryLogEntry::resultRows)
                .number("result_bytes", QueryLogEntry::resultBytes);
        statement(table, LABEL, QueryLogEntry::statement);
        names(table, "databases", TableName::database);
        names(table, "tables", TableName::toString);
        table.number(
                        "exception_code",
                        SimpleType.INT32,
                        each -> failureOf(each).map(QueryLogEntry.Failure::code).orElse(0))
                .text(
                        "exception",
                        each -> failureOf(each)
                                .map(QueryLogEntry.Failure::message)
                                .orElse(""));
        origin(table, LABEL, QueryLogEntry::origin);
        table.text("log_comment", each -> each.statement().logComment());
        Stream.of("read_rows", "read_bytes", "written_bytes", "memory_usage")
                .forEach(column -> table.empty(column, SimpleType.UINT64));
        return table.empty("stack_trace", SimpleType.STRING)
                .empty("ProfileEvents", COUNTERS)
                .number("statements", QueryLogEntry::statements)
                .build();
    }

    /** @param label the type of the texts that repeat, which differs between the two tables */
    private static <T> void origin(SystemTable.Builder<T> table, DataType label, Function<T, QueryOrigin> origin) {
        table.flag("is_initial_query", each -> origin.apply(each).startsQuery());
        text(table, "user", label, origin.andThen(QueryOrigin::user));
        table.text("query_id", origin.andThen(QueryOrigin::queryId))
                .column(
                        "address",
                        SimpleType.IPV6,
                        (each, into) -> appendAddress(origin.apply(each).address(), into))
                .number("port", SimpleType.UINT16, each -> origin.apply(each).port());
        text(table, "initial_user", label, origin.andThen(QueryOrigin::user));
        table.text("initial_query_id", origin.andThen(QueryOrigin::initialQueryId))
                .number(
                        "interface",
                        SimpleType.UINT8,
                        each -> origin.apply(each).protocol());
        text(table, "client_name", label, origin.andThen(from -> agentOver(QueryOrigin.TCP, from)));
        text(table, "http_user_agent", label, origin.andThen(from -> agentOver(QueryOrigin.HTTP, from)));
    }

    private static <T> void statement(
            SystemTable.Builder<T> table, DataType label, Function<T, StatementDescription> statement) {
        text(table, "current_database", label, statement.andThen(StatementDescription::database));
        table.text("query", statement.andThen(StatementDescription::text))
                .number(
                        "normalized_query_hash",
                        each -> Hashing.farmHashFingerprint64()
                                .hashString(
                                        Redaction.normalized(
                                                statement.apply(each).text()),
                                        UTF_8)
                                .asLong());
        text(table, "query_kind", label, each -> statement.apply(each).kind().label());
        table.column("Settings", new MapType(LABEL, LABEL), (each, into) -> {
            ListColumn maps = (ListColumn) into;
            statement.apply(each).settings().forEach((name, value) -> {
                ((BytesColumn) maps.child(0)).append(name);
                ((BytesColumn) maps.child(1)).append(value);
            });
            maps.endRow();
        });
    }

    private static void names(
            SystemTable.Builder<QueryLogEntry> table, String column, Function<TableName, String> name) {
        table.column(column, new ArrayType(LABEL), (each, into) -> {
            ListColumn arrays = (ListColumn) into;
            each.statement().tables().stream().map(name).distinct().forEach(((BytesColumn) arrays.child(0))::append);
            arrays.endRow();
        });
    }

    private static <T> void text(
            SystemTable.Builder<T> table, String column, DataType type, Function<T, String> value) {
        table.column(column, type, (each, into) -> ((BytesColumn) into).append(value.apply(each)));
    }

    /** As in ClickHouse, an IPv4 address is mapped into IPv6. What is no address is {@code ::}. */
    private static void appendAddress(String address, Column into) {
        byte[] mapped = new byte[16];
        String bare = address.contains("%") ? address.substring(0, address.indexOf('%')) : address;
        if (InetAddresses.isInetAddress(bare)) {
            byte[] own = InetAddresses.forString(bare).getAddress();
            Arrays.fill(mapped, 10, 12, (byte) -1);
            System.arraycopy(own, 0, mapped, mapped.length - own.length, own.length);
        }
        ((BytesColumn) into).append(mapped, 0, mapped.length);
    }

    private static String agentOver(int protocol, QueryOrigin origin) {
        return origin.protocol() == protocol ? origin.userAgent() : "";
    }

    private static Optional<QueryLogEntry.Failure> failureOf(QueryLogEntry entry) {
        return Optional.ofNullable(entry.failure());
    }

    private static long micros(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }
}
