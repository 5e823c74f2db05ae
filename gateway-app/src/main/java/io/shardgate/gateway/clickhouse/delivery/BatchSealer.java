package io.shardgate.gateway.clickhouse.delivery;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.Crc32c;
import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.delivery.seal.Seal;
import io.shardgate.gateway.clickhouse.delivery.seal.SealFolder;
import io.shardgate.gateway.clickhouse.delivery.seal.SealJournal;
import io.shardgate.gateway.clickhouse.delivery.settling.Baseline;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.delivery.settling.Settlement;
import io.shardgate.gateway.clickhouse.encoding.EncodedInsert;
import io.shardgate.gateway.clickhouse.encoding.InsertEncoder;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes the pieces that one batch has for one table to their outcomes. Pieces that were sealed before get that seal's
 * outcome. The others are screened for retries, and go in as few seals as possible. A seal that is refused because of its
 * rows is halved until the pieces at fault are alone. While a seal is unsettled, no later piece is sent.
 */
final class BatchSealer {
    /** A piece of the batch. */
    static final class Entry {
        private final long number;
        private final Piece piece;
        private @Nullable PieceOutcome outcome;

        Entry(long number, Piece piece) {
            this.number = number;
            this.piece = piece;
        }

        PieceOutcome outcome() {
            return requireNonNull(outcome);
        }

        void failUnlessAnswered(ShardgateException reason) {
            outcome = outcome == null ? new PieceOutcome.Unknown(reason) : outcome;
        }
    }

    /** The parts of a {@link TableWriter} that a batch needs. */
    record Parts(
            SealFolder folder,
            SealJournal journal,
            InsertSender sender,
            SealSettler settler,
            HeldSeals held,
            ServerSchemas schemas,
            RetryFilter retries,
            Clock clock) {}

    /** A piece that has passed the retry filter, as the filter has left it. */
    private record Candidate(Entry entry, RetryFilter.Send send) {}

    /** Two gateways that keep winning each other's IDs must not spin. */
    private static final int MAX_LOST_CLAIMS = 3;

    private final Parts parts;
    private final SealJournal journal;
    private final UUID source;
    private final List<Entry> entries;
    private final Deque<List<Entry>> groups = new ArrayDeque<>();
    private final Set<String> replicasTried = new HashSet<>();
    private int lostClaims;
    private boolean hasRefreshed;
    private boolean hasUnwrittenMarks;

    BatchSealer(Parts parts, UUID source, List<Entry> entries) {
        this.parts = parts;
        this.source = source;
        this.entries = entries;
        journal = parts.journal();
    }

    /** Gives every entry an outcome, whatever fails. */
    void run(long floor) {
        try {
            Optional<ShardgateException> unsettled = parts.settler().settle();
            journal.marks().add(source, 0, floor);
            entries.forEach(this::answerIfSealedBefore);
            if (unsettled.isPresent()) {
                throw unsettled.get();
            }
            groups.add(entries);
            while (!groups.isEmpty()) {
                sendNext(groups.remove().stream()
                        .filter(entry -> entry.outcome == null)
                        .toList());
            }
            if (hasUnwrittenMarks) {
                journal.end();
            }
        } catch (IOException | RuntimeException thrown) {
            failTheRest(ShardgateException.of(thrown).withKind(ErrorKind.UNAVAILABLE));
        }
    }

    private void answerIfSealedBefore(Entry entry) {
        entry.outcome = parts.held()
                .outcomeOf(source, entry.number, entry.piece)
                .orElse(journal.marks().contains(source, entry.number) ? new PieceOutcome.AppliedBefore() : null);
    }

    private void failTheRest(ShardgateException reason) {
        boolean isJournalLost = journal.seal().isPresent() && journal.phase() == SealJournal.Phase.LOST;
        for (Entry entry : entries) {
            if (entry.outcome == null) {
                answerIfSealedBefore(entry);
            }
            if (entry.outcome == null) {
                boolean isSealed = journal.seal()
                        .flatMap(seal -> seal.member(source, entry.number))
                        .isPresent();
                entry.outcome = isSealed || isJournalLost
                        ? new PieceOutcome.Unknown(reason)
                        : new PieceOutcome.Deferred(reason);
            }
        }
    }

    /** Sends one seal from the group's first pieces, and puts back whatever is still to be sent. */
    private void sendNext(List<Entry> group) throws IOException {
        TableName table = parts.folder().table();
        List<Entry> open = new ArrayList<>();
        for (Entry entry : group) {
            parts.schemas()
                    .refusalOf(entry.piece)
                    .ifPresentOrElse(reason -> entry.outcome = new PieceOutcome.Refused(reason), () -> open.add(entry));
        }
        if (open.isEmpty()) {
            return;
        }
        Replica replica = parts.sender().nextReplica();
        ServerCatalog server = parts.schemas().writableAt(replica, table);
        groups.addFirst(open);
        List<Candidate> chosen = screen(sharers(open, server), replica);
        if (chosen.isEmpty()) {
            return;
        }
        EncodedInsert insert;
        try {
            insert = InsertEncoder.encode(
                    chosen.stream().map(each -> each.send().piece()).toList(), server);
        } catch (ShardgateException unfit) {
            if (unfit.isTransient()) {
                throw unfit;
            }
            if (hasRefreshed || !parts.schemas().refreshUnlessRecent()) {
                splitOrRefuse(chosen, unfit);
            }
            hasRefreshed = true;
            return;
        }
        Seal seal = sealOf(chosen, insert, parts.sender().baseline());
        if (seal.rows() == 0 && seal.ids().isEmpty()) {
            journal.marks().add(seal);
            hasUnwrittenMarks = true;
            chosen.forEach(BatchSealer::applied);
        } else {
            follow(parts.settler().send(seal, insert.body()).orElse(null), seal, chosen);
        }
    }

    /** Returns the pieces that go in one insert with the first. They pass others only if no table minds the order. */
    private List<Entry> sharers(List<Entry> open, ServerCatalog server) {
        Predicate<Entry> shares = entry -> InsertEncoder.canShare(open.get(0).piece, entry.piece, server);
        return (ServerSchemas.mindsOrder(server, parts.folder().table())
                        ? open.stream().takeWhile(shares)
                        : open.stream().filter(shares))
                .toList();
    }

    private List<Candidate> screen(List<Entry> group, Replica replica) {
        List<RetryFilter.Verdict> verdicts = parts.retries()
                .screen(
                        parts.folder().destination(),
                        parts.folder().table(),
                        URI.create(replica.url()),
                        group.stream().map(entry -> entry.piece).toList());
        List<Candidate> chosen = new ArrayList<>();
        for (int i = 0; i < group.size(); i++) {
            Entry entry = group.get(i);
            if (verdicts.get(i) instanceof RetryFilter.Send send) {
                chosen.add(new Candidate(entry, send));
            } else if (verdicts.get(i) instanceof RetryFilter.Answer answer) {
                entry.outcome = answer.outcome();
                if (answer.outcome() instanceof PieceOutcome.Applied) {
                    journal.marks().add(source, entry.number, entry.number + 1);
                    hasUnwrittenMarks = true;
                }
            }
        }
        return chosen;
    }

    private Seal sealOf(List<Candidate> chosen, EncodedInsert insert, Baseline baseline) {
        Map<String, String> columns = new LinkedHashMap<>();
        insert.fields().forEach(field -> columns.put(field.name(), field.type().toString()));
        return new Seal(
                Seal.newToken(),
                source,
                chosen.stream().map(BatchSealer::memberOf).toList(),
                chosen.stream()
                        .map(each -> each.send().ids())
                        .filter(ids -> ids.length > 0)
                        .toList(),
                baseline,
                parts.clock().instant(),
                insert.statement(),
                insert.settings(),
                columns,
                Crc32c.of(insert.body()));
    }

    /** @param settlement null if the seal lost its claim */
    private void follow(@Nullable Settlement settlement, Seal seal, List<Candidate> chosen) throws IOException {
        if (settlement == null) {
            if (++lostClaims > MAX_LOST_CLAIMS) {
                throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception(
                        "Another gateway is delivering retries of the same inserts");
            }
        } else if (settlement instanceof Settlement.Stored) {
            chosen.forEach(BatchSealer::applied);
        } else if (settlement instanceof Settlement.RowsRefused refused) {
            splitOrRefuse(chosen, refused.reason());
        } else if (settlement instanceof Settlement.NotWritten unwritten) {
            // Another replica, a new session or a newer catalog may do better at once.
            if (!replicasTried.add(seal.baseline().replica())) {
                throw unwritten.reason();
            }
            parts.schemas().refreshAfter(unwritten.reason());
        } else {
            Optional<ShardgateException> unsettled = parts.settler().settle();
            if (unsettled.isPresent()) {
                throw unsettled.get();
            }
            for (Candidate each : chosen) {
                answerIfSealedBefore(each.entry());
                if (each.entry().outcome instanceof PieceOutcome.AppliedBefore) {
                    applied(each);
                }
            }
        }
    }

    private void splitOrRefuse(List<Candidate> chosen, ShardgateException reason) {
        List<Entry> refused = chosen.stream().map(Candidate::entry).toList();
        if (refused.size() == 1) {
            refused.get(0).outcome = new PieceOutcome.Refused(reason);
        } else {
            groups.addFirst(refused.subList(refused.size() / 2, refused.size()));
            groups.addFirst(refused.subList(0, refused.size() / 2));
        }
    }

    private static Seal.Member memberOf(Candidate candidate) {
        Piece piece = candidate.entry().piece;
        return new Seal.Member(
                candidate.entry().number,
                piece.insertId(),
                piece.blockNumber(),
                piece.rows().rows(),
                candidate.send().piece().rows().rows());
    }

    private static void applied(Candidate candidate) {
        int stored = candidate.send().piece().rows().rows();
        candidate.entry().outcome =
                new PieceOutcome.Applied(stored, candidate.entry().piece.rows().rows() - stored, false);
    }
}
