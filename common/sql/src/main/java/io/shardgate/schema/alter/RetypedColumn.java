package io.shardgate.schema.alter;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.column.TypeChange;
import io.shardgate.schema.column.Widenings;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A stored column whose type an ALTER changes. */
public record RetypedColumn(Field before, Field after) {
    /** Compares two versions of one table. */
    public static List<RetypedColumn> between(Table before, Table after) {
        List<RetypedColumn> retyped = new ArrayList<>();
        for (Field old : before.columns().fields()) {
            after.columns()
                    .findStored(old.id())
                    .filter(now -> !now.type().equals(old.type()))
                    .ifPresent(now -> retyped.add(new RetypedColumn(old, now)));
        }
        return retyped;
    }

    /** Whether a stored value may not fit the new type. */
    public boolean needsCheck() {
        return !change().keepsEveryValue();
    }

    /** Throws if the values cannot be converted, or would no longer be routed as they are. */
    void checkAllowed(Table old, Table table) {
        if (old instanceof DistributedTable distributed && table instanceof DistributedTable altered) {
            checkRouting(distributed, altered);
        } else if (old instanceof LocalTable) {
            boolean hasDefault = table.columns().defaults().stream()
                    .anyMatch(each -> each.name().equals(after.name()));
            if (change().replacesNulls() && !hasDefault) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        subject(table) + " without a DEFAULT to replace its NULLs. Add one to the MODIFY COLUMN");
            }
            replacementOfNulls(table).ifPresent(value -> checkReadsUnchangedColumns(value, old, table));
        }
    }

    /** The column's default in terms of stored columns, if it is to replace NULLs and is more than a literal. */
    Optional<Expression> replacementOfNulls(Table table) {
        TableColumns columns = table.columns();
        return change().replacesNulls()
                ? Optional.of(columns.storedDefinitions()
                                .get(columns.positionOf(after.name()))
                                .expressionOrDefault())
                        .filter(value -> !ColumnRevisions.isLiteral(value))
                : Optional.empty();
    }

    /** The default is tried on the stored rows before the statement has changed them. */
    private void checkReadsUnchangedColumns(Expression replacement, Table old, Table table) {
        Set<String> inputs = table.columns().compile(replacement).inputs();
        for (Field field : table.columns().fields()) {
            if (inputs.contains(field.name()) && !old.columns().fields().contains(field)) {
                throw ErrorCode.NOT_IMPLEMENTED.exception(subject(table) + " in the statement that adds or changes "
                        + field.name() + ", which its DEFAULT uses. Do that first, in a statement of its own");
            }
        }
    }

    private TypeChange change() {
        try {
            return new TypeChange(before.type(), after.type());
        } catch (ShardgateException impossible) {
            throw impossible.withMessage("Column " + after.name() + ": " + impossible.message());
        }
    }

    /** Throws if the values would no longer be sorted, partitioned or collapsed as they are. */
    void checkKeys(LocalTable table) {
        StorageDefinition storage = table.definition().storage();
        List<Expression> orderBy = requireNonNullElse(storage.orderBy(), List.of());
        boolean keepsBits = Widenings.keepsRepresentation(before.type(), after.type());
        // A function could give another result for the same bits, as toDate does in another time zone.
        boolean keepsMeaning =
                before.type().withoutLowCardinality().equals(after.type().withoutLowCardinality())
                        || (keepsBits
                                && before.type().baseType() instanceof EnumType
                                && after.type().baseType() instanceof EnumType);
        for (Expression element :
                Stream.concat(storage.partitionBy().stream(), orderBy.stream()).toList()) {
            CompiledExpression key = table.columns().compile(element);
            boolean isPartition = storage.partitionBy().contains(element);
            if (key.inputs().contains(before.name()) && !(key.isColumn() && (isPartition ? keepsMeaning : keepsBits))) {
                throw forbidden(
                        table, (isPartition ? "PARTITION BY" : "ORDER BY") + " has " + SqlPrinter.print(element));
            }
        }
        int argument = table.engine().columns().indexOf(before.name());
        boolean isVersion = argument == (table.engine().family() == TableEngine.Family.REPLACING ? 0 : 1);
        boolean keepsOrder =
                keepsBits || (before.type().isInteger() && after.type().isInteger() && !needsCheck());
        if (argument >= 0 && table.engine().family() != TableEngine.Family.SUMMING && !(isVersion && keepsOrder)) {
            throw forbidden(table, isVersion ? "a version can only get a wider integer type" : "the engine uses it");
        }
    }

    /** Most hashes depend on the width of a number or on its sign, so a few extreme values show a difference. */
    private void checkRouting(DistributedTable old, DistributedTable altered) {
        CompiledExpression key = old.shardingKey().orElse(null);
        if (key == null
                || !key.inputs().contains(before.name())
                || before.type().withoutLowCardinality().equals(after.type().withoutLowCardinality())) {
            return;
        }
        if (!before.type().baseType().isInteger()
                || !after.type().baseType().isInteger()
                || !Arrays.equals(keysOfSamples(old), keysOfSamples(altered))) {
            throw forbidden(
                    old,
                    "the sharding key would send a retried row to another shard. To accept that, use CREATE OR REPLACE TABLE");
        }
    }

    private long[] keysOfSamples(DistributedTable table) {
        SimpleType old = (SimpleType) before.type().baseType();
        SimpleType now = (SimpleType) after.type().baseType();
        long[] samples = LongStream.of(0, 1, 101, -1, -101)
                .filter(value -> value >= 0 || (old.isSignedInteger() && now.isSignedInteger()))
                .toArray();
        List<Column> columns = new ArrayList<>();
        for (Field field : table.columns().fields()) {
            columns.add(
                    field.id() == before.id() && !field.type().isNullable()
                            ? new LongColumn(samples)
                            : DefaultValueFiller.ofType(field.type(), samples.length));
        }
        CompiledExpression key = table.shardingKey().orElseThrow();
        LongColumn keys = (LongColumn) key.evaluate(
                new Block(table.columns().fields(), columns, samples.length),
                new EvaluationContext(Instant.EPOCH, () -> new long[2 * samples.length], 0));
        // A key is taken as unsigned, in the width of its type.
        int unusedBits = Long.SIZE - Byte.SIZE * ((SimpleType) key.type().baseType()).width();
        return IntStream.range(0, samples.length)
                .mapToLong(row -> keys.get(row) << unusedBits >>> unusedBits)
                .toArray();
    }

    private ShardgateException forbidden(Table table, String reason) {
        return ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN
                .exception(subject(table) + ", because " + reason)
                .withDetail("column", before.name());
    }

    private String subject(Table table) {
        return "Column " + before.name() + " of " + table.name() + " cannot change from " + before.type() + " to "
                + after.type();
    }
}
