package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.rowhash.Hash128;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far each destination has got in a range, and the one insert that it may be getting. Kafka keeps it in the commit's
 * metadata, as Base64 of this stored format:
 *
 * <pre>
 * version:1 definitions:8 placement:8 columns base count (shard replica from-base rowLimit [to-from digest:8 baseline doubt])…
 * </pre>
 *
 * @param definitions a hash of the tables, the format and the settings by which the records were parsed and routed
 * @param placement a hash of which shard gets how many rows of which offset
 * @param cursors the destinations that still lack rows of the range
 */
record RangeSeal(long definitions, long placement, SealedColumns columns, List<Cursor> cursors) {
    /** Stands for the definitions once the range has been read under more than one set of them. */
    static final long MIXED = 0;

    private static final String SHORT_DOUBT = "In doubt";
    private static final int VERSION = 1;
    private static final String SUBJECT = "The seal in the metadata of the committed offset";

    /**
     * One destination's place in the range.
     *
     * @param replica a {@linkplain #idOf hash} of the replica's name, which could be long
     * @param from the destination has its rows of the offsets below this. It has none of the later ones, except
     *     perhaps those of the request
     * @param rowLimit how many rows its next request may have, if a larger one was refused
     */
    record Cursor(
            int shard,
            int replica,
            long from,
            int rowLimit,
            @Nullable Request request) {
        static final int NO_LIMIT = Integer.MAX_VALUE;

        static Cursor startOf(Destination destination, long from) {
            return new Cursor(destination.shard(), idOf(destination), from, NO_LIMIT, null);
        }

        boolean isOf(Destination destination) {
            return shard == destination.shard() && replica == idOf(destination);
        }

        Cursor with(@Nullable Request next) {
            return new Cursor(shard, replica, from, rowLimit, next);
        }

        /** Returns a cursor without a request. */
        Cursor at(long offset, long nextRowLimit) {
            return new Cursor(shard, replica, offset, (int) Math.max(1, Math.min(NO_LIMIT, nextRowLimit)), null);
        }

        private static int idOf(Destination destination) {
            return destination.replica().isEmpty()
                    ? 0
                    : (int) Hash128.of(destination.replica()).low();
        }
    }

    /**
     * An insert of the destination's rows from the cursor on.
     *
     * @param to the offset after its last record
     * @param digest the {@linkplain RowsDigest hash} of its rows
     * @param baseline the state of the dedup windows before it was first sent, as {@code Baseline} writes it
     * @param doubt why it is in doubt, or an empty string. Later inserts can hide the evidence, so it is kept
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Request(long to, long digest, byte[] baseline, String doubt) {
        Request inDoubt(String why) {
            return new Request(to, digest, baseline, why);
        }
    }

    static RangeSeal parse(String text) {
        ByteReader in;
        try {
            in = new ByteReader(SUBJECT, Base64.getDecoder().decode(text));
        } catch (IllegalArgumentException notBase64) {
            throw ErrorCode.CORRUPTED_DATA.exception(SUBJECT + " is damaged: " + notBase64.getMessage());
        }
        in.readVersion(VERSION);
        long definitions = in.readLong();
        long placement = in.readLong();
        SealedColumns columns = SealedColumns.read(in);
        long base = in.readVarUInt();
        return new RangeSeal(definitions, placement, columns, in.readList(() -> readCursor(in, base)));
    }

    String text() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeLong(definitions);
        out.writeLong(placement);
        columns.write(out);
        long base = cursors.stream().mapToLong(Cursor::from).min().orElse(0);
        out.writeVarUInt(base);
        out.writeList(cursors, cursor -> write(cursor, base, out));
        return Base64.getEncoder().withoutPadding().encodeToString(out.toBytes());
    }

    /** Keeps only the fact of each doubt, for when its reason does not fit. */
    RangeSeal withShortDoubts() {
        return with(cursors.stream()
                .map(cursor ->
                        cursor.request() == null || cursor.request().doubt().isEmpty()
                                ? cursor
                                : cursor.with(cursor.request().inDoubt(SHORT_DOUBT)))
                .toList());
    }

    /** How long the text can get without a further request: each may still end in doubt. */
    int mostChars() {
        long requests =
                cursors.stream().filter(cursor -> cursor.request() != null).count();
        return withShortDoubts().text().length() + 2 * SHORT_DOUBT.length() * (int) requests;
    }

    RangeSeal with(List<Cursor> others) {
        return new RangeSeal(definitions, placement, columns, others);
    }

    private static void write(Cursor cursor, long base, ByteWriter out) {
        out.writeVarUInt(cursor.shard());
        out.writeVarUInt(Integer.toUnsignedLong(cursor.replica()));
        out.writeVarUInt(cursor.from() - base);
        out.writeVarUInt(cursor.rowLimit() == Cursor.NO_LIMIT ? 0 : cursor.rowLimit());
        out.writeOptional(cursor.request(), request -> {
            out.writeVarUInt(request.to() - cursor.from());
            out.writeLong(request.digest());
            out.writeBytes(request.baseline());
            out.writeString(request.doubt());
        });
    }

    private static Cursor readCursor(ByteReader in, long base) {
        int shard = in.readVarUIntUpTo(Integer.MAX_VALUE);
        int replica = (int) in.readVarUInt();
        long from = base + in.readVarUInt();
        int rowLimit = in.readVarUIntUpTo(Integer.MAX_VALUE);
        Request request = in.readOptional(
                () -> new Request(from + in.readVarUInt(), in.readLong(), in.readBytes(), in.readString()));
        return new Cursor(shard, replica, from, rowLimit == 0 ? Cursor.NO_LIMIT : rowLimit, request);
    }
}
