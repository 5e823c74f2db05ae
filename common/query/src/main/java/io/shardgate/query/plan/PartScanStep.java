package io.shardgate.query.plan;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.parquet.PartReader;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads columns, in DuckDB, from parts that were all written with the same schema.
 *
 * @param fileColumns the files' columns, as {@link PartFile#columns()} lists them
 */
public record PartScanStep(List<Field> fields, List<String> fileColumns, List<Path> files, int shard)
        implements PlanStep.InDuckDb {
    public static final Field SHARD_NUM = new Field("_shard_num", SimpleType.UINT32);

    /** DuckDB's time for a union grows with the square of its inputs: 300 took 0.4 seconds, and 3,000 took 44. */
    private static final int MAX_SCANS = 200;

    /** Plans a scan of all the parts. A part that was written before a column was added gives that column's default. */
    public static PlanStep of(Relation.Parts parts, List<Field> fields) {
        if (parts.files().isEmpty()) {
            return new ValuesStep(Block.empty(fields));
        }
        if (fields.isEmpty()) {
            return NumbersStep.emptyRows(
                    parts.files().stream().mapToLong(PartFile::rows).sum());
        }
        // DuckDB matches the columns of several files by their stored names, so those must agree too.
        record Layout(List<String> columns, List<Field> stored) {}
        Map<Layout, List<Path>> byColumns = new LinkedHashMap<>();
        for (PartFile file : parts.files()) {
            byColumns
                    .computeIfAbsent(new Layout(file.columns(), file.stored()), layout -> new ArrayList<>())
                    .add(file.path());
        }
        return UnionStep.of(byColumns.entrySet().stream()
                .map(group -> of(parts, group.getValue(), group.getKey().columns(), fields))
                .toList());
    }

    private static PlanStep of(Relation.Parts parts, List<Path> files, List<String> fileColumns, List<Field> fields) {
        Set<String> inFiles = new HashSet<>(fileColumns);
        Set<String> needed = new HashSet<>();
        List<ColumnDefinition> computed = new ArrayList<>();
        Map<String, ColumnDefinition> added = new HashMap<>();
        List<Field> stored = new ArrayList<>();
        for (ColumnDefinition column : parts.columns()) {
            if (!inFiles.contains(column.name())) {
                added.put(column.name(), column);
            } else {
                stored.add(column.field());
            }
        }
        List<Field> all = parts.columns().stream().map(ColumnDefinition::field).toList();
        fields.forEach(field -> require(field.name(), all, added, needed, computed));
        for (ColumnDefinition column : computed) {
            siblingsOf(column, stored).forEach(sibling -> needed.add(sibling.name()));
        }
        List<Field> read = Stream.concat(stored.stream(), fields.stream())
                .filter(field -> needed.contains(field.name()) && !added.containsKey(field.name()))
                .distinct()
                .toList();
        PlanStep plan = read.stream().map(Field::type).allMatch(DuckDbTypes::canReadFromPart)
                ? new PartScanStep(read, fileColumns, files, parts.shard())
                : new PartReadStep(read, fileColumns, files, parts.shard());
        for (ColumnDefinition column : computed) {
            plan = withDefault(plan, column, siblingsOf(column, stored));
        }
        return ProjectStep.of(
                plan,
                fields.stream().map(field -> NamedExpression.of(field.name())).toList());
    }

    /**
     * Marks a column as needed. If the parts lack it, lists it in {@code computed} after the columns that its DEFAULT
     * uses.
     */
    private static void require(
            String name,
            List<Field> all,
            Map<String, ColumnDefinition> added,
            Set<String> needed,
            List<ColumnDefinition> computed) {
        ColumnDefinition column = added.get(name);
        if (needed.add(name) && column != null) {
            Expression expression = column.expression();
            if (expression != null) {
                CompiledExpression.compile(expression, all)
                        .inputs()
                        .forEach(input -> require(input, all, added, needed, computed));
            }
            computed.add(column);
        }
    }

    /**
     * Returns the stored arrays of the same Nested structure, from which an added array without a DEFAULT takes its
     * length.
     */
    private static List<Field> siblingsOf(ColumnDefinition added, List<Field> stored) {
        return stored.stream()
                .filter(field -> added.expression() == null && NestedArrayGroups.areSiblings(added.field(), field))
                .toList();
    }

    private static Column padded(Field added, List<Field> siblings, Block block) {
        BitSet all = new BitSet();
        all.set(0, block.rows());
        Column empty = new ListColumn(((ListColumn) added.type().newColumn()).children(), new int[block.rows() + 1]);
        return NestedArrayGroups.pad(
                added,
                empty,
                all,
                siblings.stream().map(field -> block.column(field.name())).toList(),
                StepMemoryLimit::check);
    }

    private static PlanStep withDefault(PlanStep input, ColumnDefinition column, List<Field> siblings) {
        if (!siblings.isEmpty()) {
            return new AddColumnStep(
                    input, column.field(), execution -> block -> padded(column.field(), siblings, block));
        }
        Expression expression = column.expression();
        if (expression == null) {
            Column value = column.type().newColumn();
            column.type().appendDefault(value);
            return AddColumnStep.withConstant(input, column.field(), execution -> value);
        }
        CompiledExpression compiled =
                CompiledExpression.compile(expression, input.fields()).castForInsert(column.type());
        return new AddColumnStep(input, column.field(), execution -> block -> execution.evaluate(compiled, block));
    }

    @Override
    public String sql(QueryExecution execution) {
        List<List<Path>> runs = runsOfLikeFiles(execution);
        if (runs.size() > MAX_SCANS) {
            return new PartReadStep(fields, fileColumns, files, shard).sql(execution);
        }
        List<String> values = fields.stream().map(this::value).toList();
        return runs.stream()
                .map(run -> DuckDbSql.select(values, DuckDbSql.files(run, fileColumns.size())))
                .collect(joining(" UNION ALL "));
    }

    /**
     * Splits the files, in their order, wherever a string is text in one and binary in the next. DuckDB would cast one
     * to the other, which interprets or adds backslash escapes.
     */
    private List<List<Path>> runsOfLikeFiles(QueryExecution execution) {
        if (files.size() == 1 || fields.stream().map(Field::type).noneMatch(DuckDbTypes::variesByPart)) {
            return List.of(files);
        }
        List<List<Path>> runs = new ArrayList<>();
        List<Boolean> previous = null;
        for (Path file : files) {
            execution.checkDeadline();
            List<Boolean> binaryLeaves = binaryLeavesOf(file);
            if (!binaryLeaves.equals(previous)) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(file);
            previous = binaryLeaves;
        }
        return runs;
    }

    private static List<Boolean> binaryLeavesOf(Path file) {
        try {
            return PartReader.binaryLeaves(file);
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }

    private String value(Field field) {
        int position = fileColumns.indexOf(field.name());
        return position < 0 ? shard + "::UINTEGER" : DuckDbTypes.fromPart(DuckDbSql.fileColumn(position), field.type());
    }
}
