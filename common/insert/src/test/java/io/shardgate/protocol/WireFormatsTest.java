package io.shardgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.sql.ast.TableName;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

class WireFormatsTest {
    @Property(tries = 300, seed = "1")
    void aBatchIsReadAsItWasWritten(@ForAll long seed) throws IOException {
        Piece piece = pieceFrom(new Random(seed));
        Batch sent = new Batch(new UUID(1, seed), 5, 9, List.of(new Batch.Item(7, PackedPiece.of(piece))));

        byte[] bytes = bytesOf(sent);
        Batch read = Batch.read(new ByteArrayInputStream(bytes), heapBytes -> {});
        Piece unpacked = read.items().get(0).piece().unpack();

        assertThat(bytes).hasSize((int) sent.encodedBytes());
        assertThat(read.withItems(sent.items())).isEqualTo(sent);
        assertThat(unpacked.withRows(piece.rows())).isEqualTo(piece.withRows(piece.rows()));
        assertThat(keysOf(unpacked)).isEqualTo(keysOf(piece));
        assertThat(unpacked.rows().fields()).isEqualTo(piece.rows().fields());
        assertThat(digestOf(unpacked.rows())).isEqualTo(digestOf(piece.rows()));
    }

    /** Past the checksums, which would stop nearly all of this damage before it is parsed. */
    @Property(tries = 3000, seed = "2")
    void damagedBytesGiveOnlyCataloguedErrors(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Piece piece = pieceFrom(random);
        PackedPiece packed = PackedPiece.of(piece);
        byte[] batch = damage(bytesOf(new Batch(piece.insertId(), 0, 0, List.of(new Batch.Item(1, packed)))), random);
        byte[] reply = damage(
                new BatchReply(List.of(
                                new PieceOutcome.Applied(1, 2, true),
                                new PieceOutcome.Refused(ErrorCode.BAD_ARGUMENTS.exception("no"))))
                        .encode(),
                random);
        ByteWriter block = new ByteWriter();
        BlockCodec.WITH_IDS.write(piece.rows(), block);

        assertThat(Stream.<ThrowingCallable>of(
                                () -> Batch.read(new ByteArrayInputStream(batch), heapBytes -> {}),
                                () -> BatchReply.decode(reply),
                                () -> new PackedPiece(damage(packed.bytes(), random)).unpack(),
                                () -> BlockCodec.WITH_IDS.read(
                                        new ByteReader("A block", damage(block.toBytes(), random))))
                        .map(Assertions::catchThrowable)
                        .filter(Objects::nonNull))
                .hasOnlyElementsOfType(ShardgateException.class);
    }

    @Example
    void onlyAPieceOfVersion2KeepsADictionary() {
        BytesColumn strings = new BytesColumn(0);
        IntStream.range(0, 2000).forEach(row -> strings.append("page " + row / 4));
        Block rows = new Block(List.of(new Field("url", SimpleType.STRING)), List.of(strings), strings.size());

        for (boolean isUpgraded : List.of(true, false)) {
            Block half = rows.dictionaryEncoded().slice(1000, 2000);
            Block read = PackedPiece.of(pieceFrom(new Random(1), isUpgraded).withRows(half))
                    .unpack()
                    .rows();

            assertThat(Optional.ofNullable(((BytesColumn) read.column(0)).dictionary())
                            .map(dictionary -> dictionary.entries().size()))
                    .isEqualTo(isUpgraded ? Optional.of(250) : Optional.empty());
            assertThat(digestOf(read)).isEqualTo(digestOf(rows.slice(1000, 2000)));
        }
    }

    @Example
    void onlyAPieceOfVersion2HasColumnIds() {
        Block rows = new Block(
                List.of(new Field("known", SimpleType.UINT8, 300), new Field("unknown", SimpleType.UINT8)),
                List.of(new LongColumn(new long[] {1}), new LongColumn(new long[] {2})),
                1);
        Random random = new Random(1);

        assertThat(PackedPiece.of(pieceFrom(random, true).withRows(rows))
                        .unpack()
                        .rows()
                        .fields())
                .extracting(Field::id)
                .containsExactly(300, Field.NO_ID);
        assertThat(PackedPiece.of(pieceFrom(random, false).withRows(rows))
                        .unpack()
                        .rows()
                        .fields())
                .extracting(Field::id)
                .containsExactly(Field.NO_ID, Field.NO_ID);
    }

    @Example
    void refusesANewerVersionByName() {
        byte[] bytes = PackedPiece.of(pieceFrom(new Random(1))).bytes();
        bytes[0] = 3;

        assertThatThrownBy(() -> new PackedPiece(bytes))
                .isInstanceOf(ShardgateException.class)
                .hasMessageContaining("version 3");
    }

    /** A node that reads only version 1 would leave gaps in its mark, and must refuse instead. */
    @Example
    void onlyAGaplessBatchIsOfVersion2() throws IOException {
        List<Batch.Item> items = List.of(new Batch.Item(7, PackedPiece.of(pieceFrom(new Random(1)))));
        byte[] gapless = bytesOf(Batch.gapless(new UUID(1, 2), 9, items));

        assertThat(gapless[0]).isEqualTo((byte) 2);
        assertThat(bytesOf(new Batch(new UUID(1, 2), 7, 9, items))[0]).isEqualTo((byte) 1);
        assertThat(Batch.read(new ByteArrayInputStream(gapless), heapBytes -> {})
                        .isGapless())
                .isTrue();
    }

    /** In either format. */
    private static Piece pieceFrom(Random random) {
        return pieceFrom(random, random.nextBoolean());
    }

    private static Piece pieceFrom(Random random, boolean isUpgraded) {
        Block rows = new RandomBlocks(random).withBinaryStrings().withStates().next();
        if (random.nextBoolean()) {
            rows = new Block(
                    rows.fields(),
                    rows.columns().stream().map(WireFormatsTest::encoded).toList(),
                    rows.rows());
        }
        LongColumn keys = new LongColumn(random.longs(rows.rows()).toArray());
        return new Piece(
                new UUID(random.nextLong(), random.nextLong()),
                random.nextInt(1000),
                new TableName("db", "tä ble"),
                isUpgraded ? 7 : 0,
                Instant.ofEpochSecond(random.nextInt(Integer.MAX_VALUE), 1000),
                new BlockIdentity(
                        BlockIdentity.Kind.GIVEN,
                        Hash128.of("token"),
                        random.nextLong(),
                        List.of("all"),
                        Set.of("c0"),
                        isUpgraded ? Hash128.of("former") : null,
                        isUpgraded ? new BlockIdentity.IdempotencyKey(Hash128.of("key"), random.nextLong()) : null),
                isUpgraded ? new PiecePlacement(PiecePlacement.Mode.BACKGROUND, 3, keys) : PiecePlacement.FIXED,
                Map.of("insert_quorum", "2"),
                rows,
                Piece.NO_OFFSETS);
    }

    /** Encodes strings however few they are. */
    private static Column encoded(Column column) {
        return column instanceof BytesColumn ? new BytesColumn(ColumnDictionary.of(column)) : column;
    }

    private static long[] keysOf(Piece piece) {
        LongColumn keys = piece.placement().keys();
        return Arrays.copyOf(keys.values(), keys.size());
    }

    private static byte[] damage(byte[] sound, Random random) {
        byte[] bytes = sound.clone();
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? random.nextInt() : -1);
        }
        return random.nextInt(5) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }

    private static byte[] bytesOf(Batch batch) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        batch.writeTo(bytes);
        return bytes.toByteArray();
    }

    private static Hash128 digestOf(Block block) {
        return RowHashes.of(block.columns(), block.rows()).orderedDigest();
    }
}
