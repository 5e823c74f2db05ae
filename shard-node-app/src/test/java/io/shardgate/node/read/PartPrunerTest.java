package io.shardgate.node.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.state.Part;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.query.plan.FilterStep;
import io.shardgate.query.prune.PartFilter;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartPrunerTest {
    private static final int CONDITIONS = Integer.getInteger("conditions", 90);

    @TempDir
    Path folder;

    private final PartPruner pruner = new PartPruner();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tuple()",
                "toYYYYMM(t)",
                "toDate(t)",
                "(i, d)",
                "(s, toMonday(d))",
                "(cityHash64(u) % 4, e)",
                "(n, f)",
                "(sipHash64(f) % 2, length(s), id)"
            })
    void neverDropsAPartWithAMatchingRow(String partitionKey) throws IOException {
        RandomConditions random = new RandomConditions(new Random(partitionKey.hashCode()));
        StoredTable stored = withPartsOfEveryAge(partitionKey, random);
        List<Block> rows =
                stored.parts.stream().map(part -> withPartitionId(stored, part)).toList();

        long dropped = 0;
        for (int i = 0; i < CONDITIONS; i++) {
            String sql = random.condition(i % 3);
            Expression condition = SqlParser.expression(sql);
            List<Part> matching = matching(stored.parts, rows, condition).orElse(null);
            if (matching != null) {
                List<Part> kept = pruner.prune(stored.table(), stored.parts, condition, stored.files);
                assertThat(kept).as(sql).containsAll(matching);
                dropped += stored.parts.size() - kept.size();
            }
        }

        assertThat(dropped).isGreaterThan((long) CONDITIONS * stored.parts.size() / 10);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            toYYYYMM(t)              | toYYYYMM(t) = 202602                              | 2
            toYYYYMM(t)              | toYYYYMM(t) % 100 IN (1, 3)                       | 1 3
            toYYYYMM(t)              | _partition_id = '202603'                          | 3
            toYYYYMM(t)              | t >= '2026-02-01 00:00:00' AND NOT k = 3          | 2
            toYYYYMM(t)              | t BETWEEN '2026-01-01' AND '2026-01-20' OR k > 2  | 1 3
            toYYYYMM(t)              | toDate(t, 'Asia/Tokyo') = '2026-02-16'            | 2
            toYYYYMM(t)              | date_trunc('month', t) < '2026-02-01'             | 1
            (s, toDate(t))           | s LIKE '%2'                                       | 2
            (s, toDate(t))           | (s, toDate(t)) IN (('s1', '2026-01-15'))          | 1
            lower(s)                 | lower(s) != 's3'                                  | 1 2
            cityHash64(id) % 1000    | id IN ('00000000-0000-0000-0000-000000000003')    | 3
            tuple()                  | (k, s) = (2, 's2')                                | 2
            tuple()                  | k NOT IN (1, 2)                                   | 3
            tuple()                  | n IS NOT NULL                                     | 2 3
            tuple()                  | n != 2                                            | 3
            tuple()                  | k = rand()                                        | 1 2 3
            """)
    void keepsOnlyThePartsThatCanMatch(String partitionKey, String condition, String expected) throws IOException {
        StoredTable stored = threeParts(partitionKey);

        assertThat(numbersOfKept(stored, condition)).isEqualTo(expected);
    }

    @Test
    void opensNoFileForAPartThatItsIdOrEarlierBoundsRuleOut() throws IOException {
        StoredTable stored = threeParts("toYYYYMM(t)");
        numbersOfKept(stored, "k = 1");
        for (Part part : stored.parts) {
            Files.delete(stored.files.folder().pathOf(part.name()));
        }

        assertThat(numbersOfKept(stored, "k = 2")).isEqualTo("2");
        assertThat(numbersOfKept(stored, "toYYYYMM(t) = 202603")).isEqualTo("3");
        assertThat(stored.parts).allMatch(part -> stored.files.localParts().has(part.name()));
    }

    @Test
    void doesNotTrustTheFooterOfADamagedPart() throws IOException {
        StoredTable stored = threeParts("tuple()");
        PartFolder files = stored.files.folder();
        Path damaged = files.pathOf(stored.parts.get(1).name());
        Files.write(damaged, Files.readAllBytes(files.pathOf(stored.parts.get(0).name())));
        Files.setLastModifiedTime(damaged, FileTime.fromMillis(0));

        assertThat(numbersOfKept(stored, "k = 2")).isEqualTo("2");
    }

    @Test
    void keepsAPartInWhichTheClocksGoBackToTheDayBefore() throws IOException {
        StoredTable stored = new StoredTable(
                folder, "CREATE TABLE t (t DateTime('America/St_Johns')) ENGINE = MergeTree ORDER BY t");
        LongColumn aroundTheChange = new LongColumn(new long[] {1_289_097_030, 1_289_097_100});
        stored.insert(new Block(stored.table().columns().fields(), List.of(aroundTheChange), 2));

        assertThat(Stream.of("2010-11-01", "2010-11-06", "2010-11-07")
                        .map(day -> numbersOfKept(stored, "toDate(t) = '" + day + "'")))
                .containsExactly("", "1", "1");
    }

    @Test
    void combinesTheBoundsOfAllRowGroups() throws IOException {
        StoredTable stored = new StoredTable(folder, "CREATE TABLE t (k Int64) ENGINE = MergeTree ORDER BY tuple()");
        long[] values = new long[300_000];
        values[150_000] = -5;
        values[299_999] = 5;
        stored.insert(new Block(stored.table().columns().fields(), List.of(new LongColumn(values)), values.length));

        assertThat(Stream.of("k < -5", "k = -5", "k = 5", "k > 5").map(test -> numbersOfKept(stored, test)))
                .containsExactly("", "1", "1", "");
    }

    private StoredTable threeParts(String partitionKey) throws IOException {
        StoredTable stored = new StoredTable(
                folder,
                "CREATE TABLE t (k UInt8, n Nullable(UInt8), s String, id UUID, t DateTime) ENGINE = MergeTree"
                        + " PARTITION BY " + partitionKey + " ORDER BY k");
        for (int k = 1; k <= 3; k++) {
            Map<String, String> row = Map.of(
                    "k", "" + k,
                    "n", k == 1 ? "NULL" : "" + k,
                    "s", "'s" + k + "'",
                    "id", "'" + new UUID(0, k) + "'",
                    "t", "'2026-0" + k + "-15 20:00:00'");
            stored.insert(stored.rows(1, field -> row.get(field.name())));
        }
        return stored;
    }

    private String numbersOfKept(StoredTable stored, String condition) {
        return pruner.prune(stored.table(), stored.parts, SqlParser.expression(condition), stored.files).stream()
                .map(part -> String.valueOf(stored.parts.indexOf(part) + 1))
                .collect(joining(" "));
    }

    /** Some parts lack a column, some have it with another name or type, and some were written for another table. */
    private StoredTable withPartsOfEveryAge(String partitionKey, RandomConditions random) throws IOException {
        StoredTable stored = new StoredTable(
                folder,
                "CREATE TABLE t (" + RandomConditions.COLUMNS + ", added UInt8) ENGINE = MergeTree PARTITION BY "
                        + partitionKey + " ORDER BY tuple() SETTINGS allow_nullable_key = 1");
        stored.insertWithoutIds(stored.rows(4, random.values()));
        for (String alteration : List.of(
                "RENAME COLUMN added TO renamed",
                "ADD COLUMN added Nullable(UInt8) DEFAULT toUInt8(renamed) + 1",
                "MODIFY COLUMN renamed String",
                "MODIFY COLUMN renamed UInt16")) {
            stored.run("ALTER TABLE t " + alteration);
            stored.insert(stored.rows(4, random.values()));
            stored.adopt(stored.rows(3, random.values()));
        }
        return stored;
    }

    private static Block withPartitionId(StoredTable stored, Part part) {
        Block rows = stored.read(part);
        BytesColumn id = new BytesColumn(0);
        id.append(part.name().partition());
        return new Block(
                Stream.concat(rows.fields().stream(), Stream.of(PartFilter.PARTITION_ID))
                        .toList(),
                Stream.concat(rows.columns().stream(), Stream.of(ColumnLoops.repeat(id, rows.rows())))
                        .toList(),
                rows.rows());
    }

    /** Evaluates the condition on every row. Returns nothing if a query with it would fail. */
    private static Optional<List<Part>> matching(List<Part> parts, List<Block> rows, Expression condition) {
        try {
            CompiledExpression compiled =
                    CompiledExpression.compile(condition, rows.get(0).fields());
            QueryTypes.checkCondition(compiled.type(), "a filter");
            List<Part> matching = new ArrayList<>();
            for (int i = 0; i < parts.size(); i++) {
                Block block = rows.get(i);
                Column values = compiled.evaluate(block, EvaluationContext.random(Instant.EPOCH, block.rows()));
                if (IntStream.range(0, block.rows()).anyMatch(FilterStep.holds(values, compiled.type()))) {
                    matching.add(parts.get(i));
                }
            }
            return Optional.of(matching);
        } catch (ShardgateException refused) {
            return Optional.empty();
        }
    }
}
