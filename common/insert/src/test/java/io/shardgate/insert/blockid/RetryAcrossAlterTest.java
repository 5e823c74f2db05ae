package io.shardgate.insert.blockid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.RequestLimits;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends one body before an ALTER and one after it, and compares the tokens that a gateway gives them. */
class RetryAcrossAlterTest {
    private Schema schema = Schema.INITIAL.upgraded();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v UInt8 | RENAME COLUMN v TO w | JSONEachRow | {"k":1,"v":2} | {"k":1,"v":2}
            v UInt8 | RENAME COLUMN v TO w | JSONEachRow | {"k":1,"v":2} | {"w":2,"k":1}
            v UInt8 | RENAME COLUMN v TO w | JSONEachRow | {"k":1,"v":2,"w":2} | {"k":1,"v":2,"w":2}
            v UInt8 | RENAME COLUMN v TO w; RENAME COLUMN w TO x | CSV | 1,2 | 1,2
            v UInt8 | MODIFY COLUMN v UInt8 FIRST | CSV | 1,2 | 2,1
            v Array(String), z UInt8 | DROP COLUMN v | JSONEachRow | {"v":["a"],"z":1} | {"v":["a"],"z":1}
            v String, z UInt8 | DROP COLUMN v | CSVWithNames | v,z;a,1 | v,z;a,1
            v String, z UInt8 | DROP COLUMN v | CSV | k,v,z;1,a,1 | k,v,z;1,a,1
            v UInt8 | RENAME COLUMN v TO w | CSV | k,v;1,2 | k,v;1,2
            v String, z UInt8 | DROP COLUMN v | CSVWithNamesAndTypes | v,z;String,UInt8;a,1 | v,z;String,UInt8;a,1
            v String, z UInt8 | DROP COLUMN v, ADD COLUMN v UInt8 | JSONEachRow | {"v":"5","z":1} | {"v":"5","z":1}
            v UInt8 | MODIFY COLUMN v Nullable(Int64) | JSONEachRow | {"k":1,"v":null};{"v":1} | {"k":1,"v":null};{"v":1}
            v UInt8 | MODIFY COLUMN v Float32; MODIFY COLUMN v String | CSV | 1,2;2, | 1,2;2,
            v Float32 | MODIFY COLUMN v Float64 | CSV | 1,0.1 | 1,0.1
            v Decimal(9, 2) | MODIFY COLUMN v Decimal(38, 4) | CSV | 1,0.25 | 1,0.25
            v DateTime | MODIFY COLUMN v DateTime64(3) | CSV | 1,2026-01-01 10:00:00 | 1,2026-01-01 10:00:00
            v String | MODIFY COLUMN v Enum8('a' = 1) | CSV | 1,a | 1,a
            v UInt8 DEFAULT 1 | MODIFY COLUMN v DEFAULT 2 | JSONEachRow | {"k":1} | {"k":1}
            """)
    void theSameRowsGetTheSameIdentity(String column, String changes, String format, String first, String second) {
        run("CREATE TABLE t (k UInt8, " + column + ") ENGINE = ReplicatedMergeTree ORDER BY k");
        List<BlockIdentity> before = List.of(identityOf(format, first, ""), identityOf(format, first, "token"));

        alter(changes);

        assertThat(List.of(identityOf(format, second, ""), identityOf(format, second, "token")))
                .isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v Float32 | MODIFY COLUMN v Float64 | {"v":0.1} | {"v":0.10000000149011612}
            v Decimal(9, 2) | MODIFY COLUMN v Decimal(9, 3) | {"v":1.51} | {"v":0.151}
            v DateTime | MODIFY COLUMN v DateTime64(3) | {"v":"2026-01-01 10:00:00"} | {"v":"2026-01-01 10:00:00.5"}
            v UInt8 | MODIFY COLUMN v String | {"v":"7"} | {"v":"07"}
            v UInt8 | MODIFY COLUMN v Nullable(UInt8) DEFAULT 3 | {"k":1,"v":null} | {"k":1}
            v UInt8 | RENAME COLUMN v TO old, ADD COLUMN v UInt8 | {"v":1} | {"old":1}
            """)
    void otherRowsGetAnother(String column, String changes, String one, String other) {
        run("CREATE TABLE t (k UInt8, " + column + ") ENGINE = ReplicatedMergeTree ORDER BY k");
        alter(changes);

        assertThat(identityOf("JSONEachRow", one, "")).isNotEqualTo(identityOf("JSONEachRow", other, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            JSONEachRow | {"k":1,"v":5};{"v":{"a":[1]},"k":2};{"k":3,"v":"x"} | {"v":5}
            CSVWithNames | v,k;5,1;x,2;y,3 | v;5
            CSVWithNamesAndTypes | v,k;String,UInt8;5,1;x,2;y,3 | v;String;5
            CSV | v,k;5,1;x,2;y,3 | v;5
            """)
    void aDroppedColumnIsSkippedWhateverItsValues(String format, String body, String onlyDropped) {
        run("CREATE TABLE t (k UInt8, v UInt8) ENGINE = ReplicatedMergeTree ORDER BY k");
        alter("DROP COLUMN v");
        List<Piece> pieces = new ArrayList<>();

        assertThat(insert(format, body, "", pieces).skippedFields()).containsExactly("v");
        assertThat(pieces.get(0).rows().fields()).extracting(Field::name).containsExactly("k");
        assertThat(pieces.get(0).rows().rows()).isEqualTo(3);
        assertThatThrownBy(() -> insert(format, onlyDropped, "", pieces)).hasMessageContaining("None of the fields");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            RENAME COLUMN v TO w | JSONEachRow | {"v":"a","k":1} | {"v":"a","k":1}
            RENAME COLUMN v TO w | JSONEachRow | {"v":"a"} | {"w":"a"}
            RENAME COLUMN v TO w; DROP COLUMN w | JSONEachRow | {"v":"a","k":1} | {"v":"a","k":1}
            RENAME COLUMN v TO w; RENAME COLUMN w TO x; RENAME COLUMN x TO y | CSV | 1,a | 1,a
            """)
    void aLargeInsertIsCutIntoTheSameBlocks(String changes, String format, String first, String second) {
        run("CREATE TABLE t (k UInt8, v FixedString(65536)) ENGINE = ReplicatedMergeTree ORDER BY k");
        List<Piece> before = new ArrayList<>();
        List<Piece> after = new ArrayList<>();
        insert(format, (first + ";").repeat(520), "", before);

        alter(changes);
        insert(format, (second + ";").repeat(520), "", after);

        assertThat(after)
                .hasSize(2)
                .extracting(Piece::identity)
                .containsExactlyElementsOf(before.stream().map(Piece::identity).toList());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RENAME TABLE first TO t",
                "RENAME TABLE first TO second; RENAME TABLE second TO t; CREATE TABLE first AS local"
            })
    void aRenamedTableGivesTheSameRowsTheSameIdentity(String renames) {
        run("CREATE TABLE local (k UInt8) ENGINE = ReplicatedMergeTree ORDER BY k");
        run("CREATE TABLE first AS local ENGINE = Distributed(default, default, local)");
        BlockIdentity before = identityIn("first");

        Stream.of(renames.split(";", -1)).forEach(this::run);
        schema = SchemaCodec.decode(SchemaCodec.encode(schema), Schema.INITIAL);

        assertThat(identityIn("t")).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"EXCHANGE TABLES t AND next", "RENAME TABLE t TO old, next TO t"})
    void soDoesAnotherDistributedTableThatTakesTheName(String swap) {
        run("CREATE TABLE local (k UInt8) ENGINE = ReplicatedMergeTree ORDER BY k");
        run("CREATE TABLE t AS local ENGINE = Distributed(default, default, local)");
        run("CREATE TABLE next AS t");
        BlockIdentity before = identityIn("t");

        run(swap);

        assertThat(identityIn("t")).isEqualTo(before);
    }

    @Test
    void aQueuedValueLeavesWithTheColumnThatWasAddedForIt() {
        run("CREATE TABLE local (k UInt8) ENGINE = ReplicatedMergeTree ORDER BY k");
        run("CREATE TABLE t (k UInt8, v UInt8) ENGINE = Distributed(default, default, local)");
        List<Piece> pieces = new ArrayList<>();
        insert("CSV", "1,2", "", pieces);
        TableName local = new TableName("default", "local");
        Piece queued = pieces.get(0)
                .withRows(schema.table(local).columns().withOwnIds(pieces.get(0).rows()));
        Supplier<List<String>> landsIn = () -> queued.mappedTo(schema.table(local)).rows().fields().stream()
                .map(Field::name)
                .toList();

        run("ALTER TABLE local ADD COLUMN v UInt8");
        assertThat(landsIn.get()).containsExactly("k", "v");
        run("ALTER TABLE local DROP COLUMN v");
        assertThat(landsIn.get()).containsExactly("k");
        run("ALTER TABLE local ADD COLUMN v UInt8");
        assertThat(landsIn.get()).containsExactly("k");
    }

    private void alter(String changes) {
        Stream.of(changes.split(";", -1)).forEach(change -> run("ALTER TABLE t " + change));
    }

    private void run(String sql) {
        schema = SchemaChange.apply(
                schema, (Statement.Ddl) SqlParser.statement(sql), "default", (query, known) -> List.of());
    }

    private BlockIdentity identityOf(String format, String lines, String token) {
        List<Piece> pieces = new ArrayList<>();
        insert(format, lines, token, pieces);
        return pieces.get(0).identity();
    }

    private BlockIdentity identityIn(String table) {
        List<Piece> pieces = new ArrayList<>();
        insert(table, "CSV", "1", "", pieces);
        return pieces.get(0).identity();
    }

    private Receipt insert(String format, String lines, String token, List<Piece> pieces) {
        return insert("t", format, lines, token, pieces);
    }

    private Receipt insert(String table, String format, String lines, String token, List<Piece> pieces) {
        InsertSink sink = insert -> {
            try (PieceSpool unused = new PieceSpool(Path.of("unused"))) {
                insert.readInto(unused, (block, spool) -> pieces.add(block.forGateway()));
            }
            return insert.receipt(List.of());
        };
        byte[] body = lines.replace(';', '\n').getBytes(UTF_8);
        Settings settings = StatementSettings.DEFAULTS.with(Map.of(InsertSettings.TOKEN.name(), token));
        return new InsertService(
                        () -> schema,
                        sink,
                        new MemoryBudget(1 << 30),
                        RequestLimits.DEFAULTS,
                        new SimpleMeterRegistry(),
                        Clock.systemUTC())
                .fromBody(
                        new InsertRequest(new TableName("default", table), List.of(), settings, false),
                        InputFormat.named(format),
                        new InsertBody(new ByteArrayInputStream(body), body.length, null));
    }
}
