package io.shardgate.gateway.delivery.admin;

import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.ParkedPieceStatus;
import io.shardgate.insert.Receipt;
import io.shardgate.rowhash.Hash128;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parked pieces of one table that were refused for the same reason.
 *
 * @param key names the group in a request, and is the same at every gateway
 * @param reason that of the piece which was refused last
 */
public record ParkedGroup(
        String key,
        Receipt.State state,
        String database,
        String table,
        int code,
        String reason,
        int pieces,
        long rows,
        long bytes,
        Instant oldestQueuedAt,
        Instant lastRefusedAt) {
    /**
     * What differs between two refusals for one cause: quoted values, IDs and numbers, and all after the first sentence.
     * An apostrophe in or after a word opens no quote, or it would hide the cause up to the next one.
     */
    private static final Pattern PARTICULARS = Pattern.compile(
            "(?s)(?<!\\w)'(?:[^'\\\\]++|\\\\.)*+'|\\b\\p{XDigit}{8}-[-\\p{XDigit}]{27}\\b|-?\\b\\d++\\b|\\.\\s.*");

    public static List<ParkedGroup> of(List<ParkedPieceStatus> pieces) {
        return merged(pieces.stream()
                .map(piece -> new ParkedGroup(
                        keyOf(piece),
                        piece.state(),
                        piece.database(),
                        piece.table(),
                        piece.code(),
                        piece.reason(),
                        1,
                        piece.rows(),
                        piece.bytes(),
                        piece.queuedAt(),
                        piece.refusedAt())));
    }

    /** Adds up the groups that have the same key, and orders them by table and then by age. */
    public static List<ParkedGroup> merged(Stream<ParkedGroup> groups) {
        return groups.collect(Collectors.toMap(ParkedGroup::key, group -> group, ParkedGroup::plus)).values().stream()
                .sorted(Comparator.comparing(ParkedGroup::database)
                        .thenComparing(ParkedGroup::table)
                        .thenComparing(ParkedGroup::oldestQueuedAt)
                        .thenComparing(ParkedGroup::key))
                .toList();
    }

    static String keyOf(ParkedPieceStatus piece) {
        return Hash128.of(piece.database())
                .combine(piece.table())
                .combine(piece.state().name())
                .combine(piece.code())
                .combine(PARTICULARS.matcher(piece.reason()).replaceAll(""))
                .toString();
    }

    private ParkedGroup plus(ParkedGroup other) {
        ParkedGroup later = other.lastRefusedAt.isAfter(lastRefusedAt) ? other : this;
        return new ParkedGroup(
                key,
                state,
                database,
                table,
                code,
                later.reason,
                pieces + other.pieces,
                rows + other.rows,
                bytes + other.bytes,
                other.oldestQueuedAt.isBefore(oldestQueuedAt) ? other.oldestQueuedAt : oldestQueuedAt,
                later.lastRefusedAt);
    }
}
