package io.shardgate.schema;

import static io.shardgate.schema.TestSchemas.apply;
import static io.shardgate.schema.TestSchemas.name;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EncodedSchemaTest {
    private static final int NO_LIMIT = Integer.MAX_VALUE;
    private static final EncodedSchema NOTHING = EncodedSchema.of(Schema.INITIAL);
    private static final Schema LARGE = apply(
            Schema.INITIAL.upgraded(),
            IntStream.range(0, 200).mapToObj(EncodedSchemaTest::create).toArray(String[]::new));

    @Test
    void everyReaderGetsTheSchemaThatWasWritten() throws IOException {
        Random random = new Random(1);
        EncodedSchema writer = paged(LARGE);
        EncodedSchema lagging = NOTHING;
        for (int step = 0; step < 60; step++) {
            int table = random.nextInt(260);
            List<String> changes = List.of(
                    "DROP TABLE t" + table,
                    "ALTER TABLE t" + table + " ADD COLUMN c" + step + " String",
                    "RENAME TABLE t" + table + " TO renamed" + step);
            boolean exists = writer.schema().tables().containsKey(name("t" + table));
            Schema next = apply(writer.schema(), exists ? changes.get(random.nextInt(3)) : create(table));
            // Some versions are written without pages, as the upgrade and a restore of the metadata do.
            byte[] bytes = step % 25 == 24 ? SchemaCodec.encode(next) : writer.encode(next, NO_LIMIT);
            writer = writer.decode(bytes);

            String expected = TestSchemas.toJson(next);
            assertThat(TestSchemas.toJson(writer.schema())).isEqualTo(expected);
            if (step % 20 == 0) {
                lagging = lagging.decode(bytes);
                assertThat(TestSchemas.toJson(lagging.schema())).isEqualTo(expected);
                Schema asPlainGzip = TestSchemas.fromJson(new String(GzipMember.inflate(bytes), UTF_8));
                assertThat(TestSchemas.toJson(asPlainGzip)).isEqualTo(expected);
            }
        }
    }

    @Test
    void aNewTableChangesOnlyTheHeadAndTheLastPage() {
        byte[] before = NOTHING.encode(LARGE, NO_LIMIT);
        EncodedSchema known = NOTHING.decode(before);
        byte[] after = known.encode(apply(known.schema(), create(1000)), NO_LIMIT);

        assertThat(GzipMember.split(after))
                .hasSize(9)
                .filteredOn(member -> !GzipMember.split(before).contains(member))
                .hasSize(2);
        assertThat(known.decode(after).schema().onlyAddsTo(known.schema())).isTrue();
    }

    @Test
    void anAlteredOrDroppedTableIsMoreThanAnAddition() {
        assertThat(apply(LARGE, "ALTER TABLE t1 ADD COLUMN c String").onlyAddsTo(LARGE))
                .isFalse();
        assertThat(apply(LARGE, "DROP TABLE t1 SYNC").onlyAddsTo(LARGE)).isFalse();
        assertThat(Schema.INITIAL.upgraded().onlyAddsTo(Schema.INITIAL)).isFalse();
    }

    @Test
    void aSchemaWithoutTablesHasNoPage() {
        assertThat(paged(Schema.INITIAL.upgraded()).schema()).isEqualTo(Schema.INITIAL.upgraded());
    }

    @Test
    void format1AndASchemaAtTheLimitAreWrittenWhole() {
        Schema old = apply(Schema.INITIAL, create(1));
        assertThat(NOTHING.encode(old, NO_LIMIT)).isEqualTo(SchemaCodec.encode(old));

        byte[] whole = SchemaCodec.encode(LARGE);
        assertThat(NOTHING.encode(LARGE, whole.length)).isEqualTo(whole);
    }

    @Test
    void damageIsReported() {
        byte[] bytes = NOTHING.encode(LARGE, NO_LIMIT);
        EncodedSchema known = NOTHING.decode(bytes);
        byte[] flipped = bytes.clone();
        flipped[bytes.length / 2] ^= 1;
        byte[] cutBetweenMembers = GzipMember.join(GzipMember.split(bytes).subList(0, 4));

        for (byte[] damaged : List.of(flipped, cutBetweenMembers, Arrays.copyOf(bytes, 500), new byte[0])) {
            assertThatThrownBy(() -> known.decode(damaged))
                    .isInstanceOf(ShardgateException.class)
                    .hasMessageContaining("is damaged");
        }
    }

    private static EncodedSchema paged(Schema schema) {
        return NOTHING.decode(NOTHING.encode(schema, NO_LIMIT));
    }

    private static String create(int number) {
        return "CREATE TABLE t" + number + " (id UInt64) ENGINE = MergeTree ORDER BY id";
    }
}
