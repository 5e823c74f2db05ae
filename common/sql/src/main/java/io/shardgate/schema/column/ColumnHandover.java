package io.shardgate.schema.column;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's values go to the shards. Shardgate's nodes get every stored column. A shard that computes defaults
 * itself gets only what the producer sent or the gateway filled, and {@link OmissionMasks} for the rest.
 *
 * @param rules one for each input field, or none if the shards get everything
 * @param computed the MATERIALIZED and ALIAS columns that only the shards know
 * @param volatileOnShards the columns that the shards fill from the clock or by chance, if the rows omit them
 * @param canMask whether the shards can compute a default for only some of a block's rows
 */
public record ColumnHandover(
        Map<String, Rule> rules, Set<String> computed, Set<String> volatileOnShards, boolean canMask) {
    public static final ColumnHandover EVERYTHING = new ColumnHandover(Map.of(), Set.of(), Set.of(), false);

    /** Where an omitted value comes from. */
    public enum Source {
        /** It is the type's default, here and on the shard. */
        TYPE,
        /** It is filled here, because the shard could not compute the same or it is needed before. */
        GATEWAY,
        /** The shard computes it, and it is unknown here. */
        SHARD
    }

    /**
     * @param sentAs the column's type on the shards, or null if it is never sent
     * @param ifGiven why the producer cannot send the column, if it cannot
     * @param ifUnknown why the value must be known here, if it must
     */
    public record Rule(
            Source source,
            @Nullable DataType sentAs,
            @Nullable String ifGiven,
            @Nullable String ifUnknown) {}

    /** Refuses fields that an insert is certain to give values for, if it cannot give one of them. */
    public void checkGiven(List<Field> fields) {
        if (!rules.isEmpty()) {
            fields.forEach(field -> refuseIf(ruleOf(field).ifGiven(), field));
        }
    }

    boolean sends(Field field) {
        return rules.isEmpty() || ruleOf(field).sentAs() != null;
    }

    /** See {@link TableColumns#forShards}. */
    Block apply(TableColumns table, InputBlock input, Block filled) {
        if (rules.isEmpty()) {
            return filled;
        }
        List<Field> all = table.inputFields();
        int rows = filled.rows();
        int[] sources = new int[all.size()];
        Arrays.fill(sources, -1);
        for (int i = 0; i < input.block().fields().size(); i++) {
            sources[table.inputPositionOf(input.block().fields().get(i).name())] = i;
        }
        BitSet everyRow = new BitSet(rows);
        everyRow.set(0, rows);
        BitSet[] omitted = new BitSet[all.size()];
        Arrays.setAll(omitted, i -> sources[i] < 0 ? everyRow : input.omitted().get(sources[i]));
        BitSet[] unknown = unknownRows(table, omitted);

        List<Field> fields = new ArrayList<>(all.size());
        List<Column> columns = new ArrayList<>(all.size());
        List<BitSet> masks = new ArrayList<>(all.size());
        for (int i = 0; i < all.size(); i++) {
            Field field = all.get(i);
            Rule rule = ruleOf(field);
            boolean isGiven = omitted[i].cardinality() < rows;
            refuseIf(isGiven ? rule.ifGiven() : null, field);
            refuseIf(unknown[i].isEmpty() ? null : rule.ifUnknown(), field);
            boolean isStored = i < filled.fields().size();
            BitSet mask = isStored ? unknown[i] : omitted[i];
            if (rule.sentAs() != null && (isGiven || (rule.source() == Source.GATEWAY && mask.cardinality() < rows))) {
                refuseIf(mask.isEmpty() || canMask ? null : partlyOmitted(field), field);
                fields.add(rule.sentAs().equals(field.type()) ? field : field.withType(rule.sentAs()));
                columns.add(cast(isStored ? filled.column(i) : input.block().column(sources[i]), field, rule.sentAs()));
                masks.add(mask);
            }
        }
        return fields.isEmpty()
                ? withNoValues(table, everyRow)
                : OmissionMasks.attach(new InputBlock(new Block(fields, columns, rows), masks));
    }

    /** For each input field, the rows whose value is left to the shard, or was computed here from such a value. */
    private BitSet[] unknownRows(TableColumns table, BitSet[] omitted) {
        BitSet none = new BitSet(0);
        BitSet[] unknown = new BitSet[omitted.length];
        Arrays.setAll(unknown, i -> ruleOf(table.inputFields().get(i)).source() == Source.SHARD ? omitted[i] : none);
        for (TableColumns.ColumnDefault each : table.defaults()) {
            BitSet rows = new BitSet(0);
            each.expression().inputs().forEach(name -> rows.or(unknown[table.inputPositionOf(name)]));
            rows.and(omitted[each.position()]);
            unknown[each.position()] = rows;
        }
        return unknown;
    }

    /** An insert needs a column even if every row omits everything. */
    private Block withNoValues(TableColumns table, BitSet everyRow) {
        int rows = everyRow.length();
        for (Field field : table.fields()) {
            DataType type = ruleOf(field).sentAs();
            if (type != null) {
                Block block =
                        new Block(List.of(field.withType(type)), List.of(DefaultValueFiller.ofType(type, rows)), rows);
                return OmissionMasks.attach(new InputBlock(block, List.of(everyRow)));
            }
        }
        throw ErrorCode.NOT_IMPLEMENTED.exception("The rows have no value for any column. Send at least one");
    }

    private Rule ruleOf(Field field) {
        return requireNonNull(rules.get(field.name()));
    }

    private static Column cast(Column values, Field field, DataType type) {
        try {
            return type.equals(field.type()) ? values : InsertCast.cast(values, field.type(), type);
        } catch (ShardgateException failure) {
            throw failure.withDetail("column", field.name())
                    .withMessage("Column " + field.name() + " is " + type + " on the shards: " + failure.message());
        }
    }

    private static String partlyOmitted(Field field) {
        return "Only some rows omit column " + field.name() + ", and ClickHouse before 23.3 cannot fill its default in"
                + " those alone. Send it in all rows or in none";
    }

    private static void refuseIf(@Nullable String reason, Field field) {
        if (reason != null) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(reason).withDetail("column", field.name());
        }
    }
}
