package io.shardgate.schema.ttl;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TtlRule;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table's TTL rules for rows and for columns, compiled. Rules that move or recompress rows are only checked. */
public final class TableTtl {
    public static final TableTtl NONE = new TableTtl(List.of(), List.of(), 0);

    private final List<ExpiryTime> rowRules;
    private final List<ColumnExpiry> columnRules;
    private final long fingerprint;

    private TableTtl(List<ExpiryTime> rowRules, List<ColumnExpiry> columnRules, long fingerprint) {
        this.rowRules = rowRules;
        this.columnRules = columnRules;
        this.fingerprint = fingerprint;
    }

    /** @param keyColumns the columns that must keep their values, because they order, partition or cancel rows */
    public static TableTtl of(List<TtlRule> rules, TableColumns columns, Set<String> keyColumns) {
        if (rules.stream()
                        .filter(rule -> rule instanceof TtlRule.Delete delete && delete.where() == null)
                        .count()
                > 1) {
            throw ErrorCode.BAD_TTL_EXPRESSION.exception(
                    "A table can have only one TTL that deletes rows without a WHERE. Combine them with least()");
        }
        List<Object> meaning = new ArrayList<>();
        List<ExpiryTime> rowRules = new ArrayList<>();
        for (TtlRule rule : rules) {
            if (rule instanceof TtlRule.Delete delete) {
                rowRules.add(new ExpiryTime(delete.time(), delete.where(), columns.fields()));
                meaning.add(SqlPrinter.print(rule));
            } else {
                ExpiryTime.compileTime(rule.time(), columns.fields());
            }
        }
        List<ColumnExpiry> columnRules = new ArrayList<>();
        columnsByTtl(columns, keyColumns).forEach((time, names) -> {
            columnRules.add(new ColumnExpiry(new ExpiryTime(time, null, columns.fields()), names, columns));
            meaning.add(SqlPrinter.print(time));
            names.forEach(name ->
                    meaning.add(columns.fields().get(columns.positionOf(name)).id()));
        });
        if (meaning.isEmpty()) {
            return NONE;
        }
        inputsOf(rowRules, columnRules).stream().sorted().forEach(input -> meaning.add(describe(input, columns)));
        return new TableTtl(
                rowRules, columnRules, Hash128.of(meaning.toString()).low());
    }

    /** Whether nothing ever expires. */
    public boolean isEmpty() {
        return rowRules.isEmpty() && columnRules.isEmpty();
    }

    /** Changes with anything in the table's definition that could give a stored row another time of expiry. */
    public long fingerprint() {
        return fingerprint;
    }

    /** The columns that {@link #dueTimes} reads. */
    public Set<String> inputs() {
        return inputsOf(rowRules, columnRules);
    }

    /** @param expiredAt the time for which {@link #expire} has returned these rows, or the epoch if it has not */
    public DueTimes dueTimes(Block rows, Instant expiredAt) {
        return dueTimes(rows, expiredAt, rule -> rule.secondsOf(rows));
    }

    /** Returns nothing if a time cannot be computed, since finding the rows that fail would hold up an insert. */
    public Optional<DueTimes> dueTimesOfInserted(List<Block> blocks) {
        try {
            return blocks.stream()
                    .map(rows -> dueTimes(rows, Instant.EPOCH, rule -> rule.secondsOrThrow(rows)))
                    .reduce(DueTimes::plus);
        } catch (ShardgateException uncomputable) {
            return Optional.empty();
        }
    }

    private DueTimes dueTimes(Block rows, Instant expiredAt, Function<ExpiryTime, long[]> secondsOf) {
        long first = DueTimes.NEVER;
        long last = 0;
        for (long second : deletionTimes(rows.rows(), secondsOf)) {
            first = Math.min(first, second);
            last = Math.max(last, second);
        }
        for (ColumnExpiry rule : columnRules) {
            for (long second : secondsOf.apply(rule.time())) {
                first = second > expiredAt.getEpochSecond() ? Math.min(first, second) : first;
            }
        }
        return new DueTimes(first, last);
    }

    /** Drops the expired rows, and gives expired values their defaults. The rows must have all the table's columns. */
    public Block expire(Block rows, Instant now) {
        long[] seconds = deletionTimes(rows.rows(), rule -> rule.secondsOf(rows));
        int[] kept = IntStream.range(0, seconds.length)
                .filter(row -> seconds[row] > now.getEpochSecond())
                .toArray();
        Block left = kept.length == rows.rows() ? rows : rows.gather(kept, 0, kept.length);
        for (ColumnExpiry rule : columnRules) {
            left = rule.resetExpired(left, now);
        }
        return left;
    }

    private long[] deletionTimes(int rows, Function<ExpiryTime, long[]> secondsOf) {
        long[] earliest = new long[rows];
        Arrays.fill(earliest, DueTimes.NEVER);
        for (ExpiryTime rule : rowRules) {
            long[] seconds = secondsOf.apply(rule);
            Arrays.setAll(earliest, row -> Math.min(earliest[row], seconds[row]));
        }
        return earliest;
    }

    private static Map<Expression, Set<String>> columnsByTtl(TableColumns columns, Set<String> keyColumns) {
        Map<Expression, Set<String>> groups = new LinkedHashMap<>();
        for (ColumnDefinition column : columns.storedDefinitions()) {
            if (column.ttl() != null) {
                if (keyColumns.contains(column.name())) {
                    throw ErrorCode.ILLEGAL_COLUMN.exception("Column " + column.name()
                            + " cannot have a TTL, because ORDER BY, PARTITION BY or the engine depends on its values");
                }
                groups.computeIfAbsent(column.ttl(), time -> new TreeSet<>()).add(column.name());
            }
        }
        return groups;
    }

    private static Set<String> inputsOf(List<ExpiryTime> rowRules, List<ColumnExpiry> columnRules) {
        return Stream.concat(rowRules.stream(), columnRules.stream().map(ColumnExpiry::time))
                .flatMap(ExpiryTime::inputs)
                .collect(toSet());
    }

    /** Changes when the column is replaced by another of its name, or when its stored values come to read differently. */
    private static String describe(String input, TableColumns columns) {
        Field field = columns.fields().get(columns.positionOf(input));
        return field.id() + " " + field.type() + " "
                + columns.history()
                        .formerColumns()
                        .filter(former -> former.id() == field.id())
                        .count();
    }
}
