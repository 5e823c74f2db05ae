package io.shardgate.gateway.clickhouse.dedup.claims;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.rowhash.Hash128;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The IDs of one sealed batch. A gateway may send the batch only once this is in the table's log. The layout is:
 *
 * <pre>
 * id:16 shard replica [[weight]] [hash:16 digest flags]
 * </pre>
 *
 * <p>The flags are four times the position of the ID's weights in their list, plus 2 for a key, plus 1 if its piece
 * has rows.
 */
public record IdClaim(UUID id, Destination destination, List<ClaimedId> ids) {
    /** Whether rows that were sent under this claim count as sent to the destination. */
    public boolean reaches(Destination other) {
        return destination.shard() == other.shard()
                && (destination.replica().equals(other.replica())
                        || destination.replica().equals(Outbox.ANY_REPLICA)
                        || other.replica().equals(Outbox.ANY_REPLICA));
    }

    /** Whether this claim's pieces might have been judged otherwise if the other claim had been known. */
    boolean competesWith(IdClaim other) {
        boolean isSameDestination = reaches(other.destination);
        if (!isSameDestination
                && Stream.concat(ids.stream(), other.ids.stream())
                                .map(ClaimedId::weights)
                                .distinct()
                                .count()
                        == 1) {
            return false;
        }
        Map<Hash128, ClaimedId> theirs = other.byHash();
        return ids.stream().anyMatch(own -> {
            ClaimedId their = theirs.get(own.hash());
            return their != null
                    && !(own.isKey() && own.digest() == their.digest())
                    && (isSameDestination || own.isRoutedUnlike(their));
        });
    }

    /** The IDs by their hashes. The blocks of one request share a key, and one of them that has rows stands for all. */
    Map<Hash128, ClaimedId> byHash() {
        Map<Hash128, ClaimedId> byHash = new HashMap<>(2 * ids.size());
        ids.forEach(each -> byHash.merge(each.hash(), each, (first, next) -> first.hasRows() ? first : next));
        return byHash;
    }

    public void write(ByteWriter out) {
        out.writeUuid(id);
        out.writeVarUInt(destination.shard());
        out.writeString(destination.replica());
        List<List<Integer>> weights =
                ids.stream().map(ClaimedId::weights).distinct().toList();
        out.writeList(weights, each -> out.writeList(each, weight -> out.writeVarUInt(weight)));
        out.writeList(ids, each -> {
            each.hash().write(out);
            out.writeVarUInt(each.digest());
            out.writeVarUInt(4L * weights.indexOf(each.weights()) + (each.isKey() ? 2 : 0) + (each.hasRows() ? 1 : 0));
        });
    }

    public static IdClaim read(ByteReader in) {
        UUID id = in.readUuid();
        Destination destination = new Destination(in.readVarUIntUpTo(Integer.MAX_VALUE), in.readString());
        List<List<Integer>> weights = in.readList(() -> in.readList(() -> in.readVarUIntUpTo(Integer.MAX_VALUE)));
        return new IdClaim(id, destination, in.readList(() -> {
            Hash128 hash = Hash128.read(in);
            long digest = in.readVarUInt();
            int flags = in.readVarUIntUpTo(4 * weights.size() - 1);
            return new ClaimedId(hash, digest, (flags & 2) != 0, (flags & 1) != 0, weights.get(flags / 4));
        }));
    }
}
