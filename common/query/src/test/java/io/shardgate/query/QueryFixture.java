package io.shardgate.query;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.column.BytesColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.duckdb.DuckDb;
import io.shardgate.schema.column.ColumnHandover;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An engine over a temporary folder, and ways to give it tables. */
final class QueryFixture implements AutoCloseable {
    static final Instant NOW = Instant.parse("2025-03-04T05:06:07.123456789Z");

    final Path scratch;
    final QueryEngine engine;
    final AtomicLong rowsFromShards = new AtomicLong();
    private final Path parts;

    QueryFixture(Path folder) throws IOException {
        this(folder, 256 << 20, 1L << 40);
    }

    QueryFixture(Path folder, long memoryLimit, long freeBytes) throws IOException {
        scratch = folder.resolve("scratch");
        parts = Files.createDirectories(folder.resolve("it's k=[1]"));
        engine = new QueryEngine(new DuckDb(scratch, List.of(parts), memoryLimit, () -> freeBytes));
    }

    static QueryContext context(Map<String, Relation> tables, Map<String, String> settings) {
        return new QueryContext("db", StatementSettings.DEFAULTS.with(settings), NOW, name -> {
            Relation table = name.database().equals("db") ? tables.get(name.table()) : null;
            if (table == null) {
                throw ErrorCode.UNKNOWN_TABLE.exception("No table " + name);
            }
            return table;
        });
    }

    List<Block> blocks(String sql, Map<String, Relation> tables, Map<String, String> settings) {
        try (BlockSource result = engine.run(SqlParser.select(sql), context(tables, settings))) {
            return Stream.generate(result::next).takeWhile(Objects::nonNull).toList();
        }
    }

    Block query(String sql, Map<String, Relation> tables) {
        List<Block> blocks = blocks(sql, tables, Map.of());
        return blocks.isEmpty()
                ? Block.empty(engine.describe(SqlParser.select(sql), context(tables, Map.of())))
                : Block.concat(blocks);
    }

    /** One line for each row, its values separated by tabs. */
    static List<String> lines(Block block) {
        List<BytesColumn> printed = new ArrayList<>();
        for (int i = 0; i < block.fields().size(); i++) {
            ValuePrinter printer =
                    TextCodecs.literalPrinter(block.fields().get(i).type());
            BytesColumn texts = new BytesColumn(0);
            for (int row = 0; row < block.rows(); row++) {
                printer.print(block.column(i), row, texts);
            }
            printed.add(texts);
        }
        return IntStream.range(0, block.rows())
                .mapToObj(row ->
                        printed.stream().map(texts -> texts.getString(row)).collect(joining("\t")))
                .toList();
    }

    PartFile part(Block block) {
        try {
            Path file = Files.createTempFile(parts, "part", ".parquet");
            try (OutputStream out = Files.newOutputStream(file)) {
                ParquetWriter writer = new ParquetWriter(block.fields(), out);
                writer.append(block);
                writer.finish();
            }
            return partFile(file, block.rows(), block.fields());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The rows in two parts. */
    Relation parts(Block block, int shard) {
        int half = block.rows() / 2;
        List<PartFile> files = Stream.of(block.slice(0, half), block.slice(half, block.rows()))
                .filter(rows -> rows.rows() > 0)
                .map(this::part)
                .toList();
        return table(definitions(block), files, shard);
    }

    static PartFile partFile(Path file, long rows, List<Field> fields) {
        return new PartFile(
                file,
                rows,
                layout(fields, fields.stream().map(ColumnDefinition::of).toList()),
                "all",
                0,
                NOW);
    }

    static Relation table(List<ColumnDefinition> columns, List<PartFile> files, int shard) {
        return table(columns, files, shard, new Relation.MergeRule(List.of(), CollapseRule.NONE));
    }

    /** A table whose parts are all read, whatever the query's conditions. */
    static Relation table(List<ColumnDefinition> columns, List<PartFile> files, int shard, Relation.MergeRule rule) {
        List<PartFile> inTable = files.stream()
                .map(file -> new PartFile(
                        file.path(), file.rows(), layout(file.layout().stored(), columns), "all", file.epoch(), NOW))
                .toList();
        return new Relation.Parts(columns, conditions -> inTable, shard, rule);
    }

    private static PartLayout layout(List<Field> stored, List<ColumnDefinition> columns) {
        ColumnIds ids = ColumnIds.assign(columns, Map.of());
        return new PartLayout(
                stored,
                stored.stream().map(field -> ids.idOf(field.name())).toList(),
                0,
                new TableColumns(columns, ids, ColumnHandover.EVERYTHING, ZoneOffset.UTC),
                new TableName("db", "t"));
    }

    /** The rows on the first and last of three shards, which get their queries as text. */
    Relation sharded(Block block) {
        int third = block.rows() / 3;
        List<Relation> shards = List.of(
                parts(block.slice(0, third), 1),
                parts(block.slice(0, 0), 2),
                parts(block.slice(third, block.rows()), 3));
        return new Relation.Sharded(
                definitions(block), new TableName("db", "local"), List.of(1, 2, 3), (shard, select) -> {
                    Block answer = query(SqlPrinter.print(select), Map.of("local", shards.get(shard - 1)));
                    rowsFromShards.addAndGet(answer.rows());
                    return Optional.of(BlockSource.of(answer));
                });
    }

    static List<ColumnDefinition> definitions(Block block) {
        return block.fields().stream().map(ColumnDefinition::of).toList();
    }

    @Override
    public void close() {
        engine.close();
    }
}
