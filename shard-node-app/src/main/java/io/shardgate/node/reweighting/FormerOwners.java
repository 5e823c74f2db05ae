package io.shardgate.node.reweighting;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Routing;
import io.shardgate.cluster.Slots;
import io.shardgate.node.window.Finding;
import io.shardgate.node.window.Probe;
import io.shardgate.peer.Transport;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import io.shardgate.wire.Identity;
import io.shardgate.wire.Piece;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Takes the rows out of a piece that another try of its block has stored under other shard weights.
 *
 * <p>A shard that has a block's ID for some epoch holds all of the block's rows that it owned in that epoch. So each row
 * is looked for at its owner in each other epoch, and shards need not agree on anything: the rows that nobody has are
 * stored here, under this epoch's ID. {@link Routing} sees to it that no try from an earlier epoch comes after the look.
 */
public final class FormerOwners {
    private final ClusterView cluster;
    private final ShardLink link;
    private final MissingCopies copies;
    private final Map<List<Integer>, Slots> slots = new ConcurrentHashMap<>();

    /** For each table and shard, the epoch before which it has forgotten everything. */
    private final Map<Owner, Integer> oldestEpochs = new ConcurrentHashMap<>();

    /**
     * @param isConflict whether the piece's token or key has been used for other rows
     * @param isAsked false if the rows did not fit their table, so that nobody could be asked about them
     */
    public record Known(int rows, boolean isConflict, boolean isAsked) {
        public static final Known NOTHING = new Known(0, false, true);
        static final Known UNASKED = new Known(0, false, false);
    }

    public record Screened(Piece rest, Known known) {}

    private record Owner(UUID table, int shard) {}

    /** A piece's rows in one partition that one shard owned in one epoch. */
    private record Lookup(Inquiry inquiry, Probe probe, Optional<Probe> key, Partitioned piece, BitSet rows) {}

    public FormerOwners(ClusterView cluster, ShardLink link, Transport transport, int ownShard) {
        this.cluster = cluster;
        this.link = link;
        copies = new MissingCopies(cluster, link, transport, ownShard);
    }

    public static boolean mayKnow(Piece piece) {
        return piece.placement().keys().size() > 0;
    }

    /** Throws if a shard that may hold some of the rows cannot say. */
    public List<Screened> screen(List<Piece> pieces, Schema schema, ViewGraph views) {
        Map<Inquiry.Subject, Inquiry> inquiries = new LinkedHashMap<>();
        List<Optional<List<Lookup>>> lookups = pieces.stream()
                .map(piece -> lookupsFor(piece, schema, views, inquiries))
                .toList();
        inquiries.forEach((subject, inquiry) -> {
            inquiry.ask(link, cluster, schema);
            oldestEpochs.merge(new Owner(subject.table(), subject.shard()), inquiry.oldestEpoch(), Math::max);
        });
        return IntStream.range(0, pieces.size())
                .mapToObj(i -> lookups.get(i)
                        .map(own -> screened(pieces.get(i), own, schema))
                        .orElseGet(() -> new Screened(pieces.get(i), Known.UNASKED)))
                .toList();
    }

    /** Oldest epoch first. Nothing, if the rows do not fit their table. */
    private Optional<List<Lookup>> lookupsFor(
            Piece piece, Schema schema, ViewGraph views, Map<Inquiry.Subject, Inquiry> inquiries) {
        LocalTable table = schema.findLocal(piece.table()).filter(piece::isFor).orElse(null);
        if (table == null || !mayKnow(piece)) {
            return Optional.of(List.of());
        }
        int own = piece.placement().epoch();
        List<Routing.Epoch> epochs = cluster.routingAtLeast(own).epochsBesides(own).stream()
                .filter(epoch -> IntStream.rangeClosed(1, epoch.weights().size())
                        .anyMatch(shard -> mayHold(table, shard, epoch)))
                .toList();
        if (epochs.isEmpty()) {
            return Optional.of(List.of());
        }
        Partitioned rows = Partitioned.of(table, piece, views).orElse(null);
        if (rows == null) {
            return Optional.empty();
        }
        Optional<Probe> key = Probe.ofKey(piece.identity());
        List<Lookup> lookups = new ArrayList<>();
        for (Routing.Epoch epoch : epochs) {
            Identity identity = piece.identity().inEpoch(epoch.number());
            rows.byOwner(slots.computeIfAbsent(epoch.weights(), Slots::new)).forEach((place, owned) -> {
                if (mayHold(table, place.shard(), epoch)) {
                    Inquiry inquiry = inquiries.computeIfAbsent(
                            new Inquiry.Subject(table.id(), place.shard(), own), Inquiry::new);
                    Probe probe = rows.probe(identity, place);
                    inquiry.add(probe, epoch);
                    key.ifPresent(each -> inquiry.add(each, epoch));
                    lookups.add(new Lookup(inquiry, probe, key, rows, owned));
                }
            });
        }
        return Optional.of(lookups);
    }

    private boolean mayHold(LocalTable table, int shard, Routing.Epoch epoch) {
        return epoch.weights().get(shard - 1) > 0
                && oldestEpochs.getOrDefault(new Owner(table.id(), shard), 0) <= epoch.number();
    }

    private Screened screened(Piece piece, List<Lookup> lookups, Schema schema) {
        BitSet known = new BitSet();
        Map<Replica, BitSet> missed = new LinkedHashMap<>();
        boolean isConflict = false;
        for (Lookup lookup : lookups) {
            Map<Replica, Finding> findings = lookup.inquiry().findings(lookup.probe());
            isConflict |= findings.containsValue(Finding.CONFLICT)
                    || lookup.key()
                            .filter(key -> lookup.inquiry().findings(key).containsValue(Finding.CONFLICT))
                            .isPresent();
            // A shard records the ID even if it left rows out as known. So a row lies at the earliest owner with the
            // ID.
            lookup.rows().andNot(known);
            if (!findings.values().stream().allMatch(Finding.NEW::equals)
                    && !lookup.rows().isEmpty()) {
                known.or(lookup.rows());
                findings.forEach((replica, finding) -> {
                    if (finding == Finding.NEW) {
                        missed.computeIfAbsent(replica, first -> new BitSet()).or(lookup.rows());
                    }
                });
            }
        }
        if (!isConflict) {
            missed.forEach(
                    (replica, rows) -> copies.send(replica, lookups.get(0).piece(), rows, schema));
        }
        int count = known.cardinality();
        known.flip(0, piece.rows().rows());
        return new Screened(count == 0 ? piece : piece.only(known), new Known(count, isConflict, true));
    }
}
