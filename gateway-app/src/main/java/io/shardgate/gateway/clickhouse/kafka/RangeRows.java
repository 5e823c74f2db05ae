package io.shardgate.gateway.clickhouse.kafka;

import static java.util.stream.Collectors.groupingBy;

import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.packing.OffsetPiece;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.RowHashes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The rows of a packed range, by shard and offset. How the records happened to be grouped into pieces depends on polls
 * and memory, so nothing that is compared between gateways may depend on it.
 */
final class RangeRows {
    /** A request holds its pieces, their concatenation and its body at once. */
    private static final int COPIES = 3;

    private final Map<Integer, List<OffsetPiece>> byShard;
    /** The offset after each shard's last row. */
    private final Map<Integer, Long> ends = new HashMap<>();

    private final long placement;
    private final MemoryBudget memory;

    /** Whole records' rows for one shard, in the order of their offsets. It holds their memory until it is closed. */
    record Slice(List<Piece> pieces, MemoryBudget.Reservation reservation) implements AutoCloseable {
        int rows() {
            return pieces.stream().mapToInt(piece -> piece.rows().rows()).sum();
        }

        long firstOffset() {
            return pieces.get(0).offsets().get(0);
        }

        /** The offset after the last record. */
        long end() {
            LongColumn last = pieces.get(pieces.size() - 1).offsets();
            return last.get(last.size() - 1) + 1;
        }

        @Override
        public void close() {
            reservation.close();
        }
    }

    RangeRows(List<OffsetPiece> pieces, MemoryBudget memory) {
        this.memory = memory;
        byShard = pieces.stream()
                .filter(each -> each.piece().rows() > 0)
                .collect(groupingBy(each -> each.piece().shard(), TreeMap::new, Collectors.toList()));
        long sum = 0;
        for (OffsetPiece each : pieces) {
            if (each.piece().rows() > 0) {
                try (Slice slice = load(List.of(each), 0, Long.MAX_VALUE)) {
                    LongColumn offsets = slice.pieces().get(0).offsets();
                    sum += RowHashes.of(List.of(offsets), offsets.size()).sum()
                            * (2L * each.piece().shard() + 1);
                    ends.put(each.piece().shard(), slice.end());
                }
            }
        }
        placement = sum;
    }

    /** The shards that get rows. */
    Set<Integer> shards() {
        return byShard.keySet();
    }

    /** A hash of which shard gets how many rows of which offset. It is a stored format. */
    long placement() {
        return placement;
    }

    boolean hasRowsFrom(int shard, long offset) {
        return ends.getOrDefault(shard, 0L) > offset;
    }

    /** Returns all of the shard's rows of the offsets from {@code from} to before {@code to}. */
    Slice between(int shard, long from, long to) {
        return load(piecesOf(shard, from, to), from, to);
    }

    int countBetween(int shard, long from, long to) {
        try (Slice slice = between(shard, from, to)) {
            return slice.rows();
        }
    }

    /**
     * Returns the shard's rows for its next request: those of one record, and of as many more as the limit and a full
     * batch allow.
     */
    Slice next(int shard, long from, int rowLimit) {
        List<OffsetPiece> chosen = new ArrayList<>();
        long laterRows = 0;
        long laterBytes = 0;
        for (OffsetPiece each : piecesOf(shard, from, Long.MAX_VALUE)) {
            // The first piece does not count, because most or all of its rows may lie before the offset.
            if (laterRows >= rowLimit || laterBytes >= Batch.FULL_HEAP_BYTES) {
                break;
            }
            laterRows += chosen.isEmpty() ? 0 : each.piece().rows();
            laterBytes += chosen.isEmpty() ? 0 : each.piece().heapBytes();
            chosen.add(each);
        }
        Slice all = load(chosen, from, Long.MAX_VALUE);
        if (all.rows() <= rowLimit) {
            return all;
        }
        long end = Math.max(all.firstOffset() + 1, offsetOfRow(all.pieces(), rowLimit));
        return new Slice(cut(all.pieces(), from, end), all.reservation());
    }

    private List<OffsetPiece> piecesOf(int shard, long from, long to) {
        List<OffsetPiece> overlapping = new ArrayList<>();
        for (OffsetPiece each : byShard.getOrDefault(shard, List.of())) {
            if (each.lastOffset() >= from) {
                overlapping.add(each);
            }
            if (each.lastOffset() >= to - 1) {
                break;
            }
        }
        return overlapping;
    }

    private Slice load(List<OffsetPiece> spooled, long from, long to) {
        MemoryBudget.Reservation reservation = memory.reserve(COPIES
                * spooled.stream().mapToLong(each -> each.piece().heapBytes()).sum());
        try {
            List<Piece> pieces = new ArrayList<>();
            for (OffsetPiece each : spooled) {
                pieces.add(each.piece().load().unpack());
            }
            return new Slice(cut(pieces, from, to), reservation);
        } catch (IOException | RuntimeException failure) {
            reservation.close();
            throw ShardgateException.of(failure);
        }
    }

    private static List<Piece> cut(List<Piece> pieces, long from, long to) {
        List<Piece> kept = new ArrayList<>();
        for (Piece piece : pieces) {
            int first = rowsBelow(piece.offsets(), from);
            int end = rowsBelow(piece.offsets(), to);
            if (end - first == piece.rows().rows()) {
                kept.add(piece);
            } else if (first < end) {
                kept.add(piece.gather(IntStream.range(first, end).toArray(), 0, end - first));
            }
        }
        return kept;
    }

    private static int rowsBelow(LongColumn offsets, long offset) {
        int rows = 0;
        while (rows < offsets.size() && offsets.get(rows) < offset) {
            rows++;
        }
        return rows;
    }

    private static long offsetOfRow(List<Piece> pieces, int row) {
        int piece = 0;
        int within = row;
        while (within >= pieces.get(piece).rows().rows()) {
            within -= pieces.get(piece++).rows().rows();
        }
        return pieces.get(piece).offsets().get(within);
    }
}
