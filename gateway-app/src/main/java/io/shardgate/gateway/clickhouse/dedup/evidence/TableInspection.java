package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.protocol.Piece;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One look at a table, which reads each server's parts once. The parts decide where they can. Where they cannot, it
 * looks for the rows themselves, and where that proves nothing either it throws.
 */
final class TableInspection implements StoredRows.Inspection {
    /** The codes of a server that is busy, starting or stopping, or that refuses the account for now. */
    private static final Set<Integer> PASSING_ERRORS =
            Set.of(159, 202, 203, 209, 210, 236, 241, 242, 394, 439, 516, 999);

    private final ClickHouseClient client;
    private final ClickHouseCatalog catalog;
    private final TableName table;
    private final Map<Replica, Map<TableName, Optional<TableParts>>> parts = new HashMap<>();
    private final Map<Replica, ShardgateException> failures = new HashMap<>();
    private final RowSearch search = new RowSearch();

    private interface Question<T> {
        T ask(Replica replica) throws NoResponseException, ClickHouseException;
    }

    TableInspection(ClickHouseClient client, ClickHouseCatalog catalog, TableName table) {
        this.client = client;
        this.catalog = catalog;
        this.table = table;
    }

    @Override
    public BitSet keptRows(
            Destination earlier, @Nullable Footprint footprint, Piece piece, BitSet candidates, boolean hadSameRows) {
        return ask(earlier, footprint, replica -> {
            Set<Presence> overall = footprint == null ? EnumSet.of(Presence.UNSURE) : presences(replica, footprint);
            if (EnumSet.of(Presence.GONE).containsAll(overall)) {
                return new BitSet();
            }
            boolean isAllKept = overall.equals(EnumSet.of(Presence.KEPT));
            TableFootprint own = footprint == null ? null : footprint.tables().get(0);
            if (own != null && !own.table().equals(table)) {
                if (isAllKept) {
                    return candidates;
                }
                throw unknowable("the targets of its views "
                        + (overall.contains(Presence.UNSURE)
                                ? "have parts that may be newer than a TRUNCATE"
                                : "have lost some of the partitions that the first try wrote, and kept others"));
            }
            RowQueries queries = queriesFor(replica, piece);
            Map<String, BitSet> partitions = partitionsOf(queries).orElse(null);
            if (partitions == null) {
                Presence presence = isAllKept ? Presence.KEPT : Presence.UNSURE;
                return isKept(presence, replica, queries, candidates, hadSameRows) ? candidates : new BitSet();
            }
            BitSet kept = new BitSet();
            for (Map.Entry<String, BitSet> partition : partitions.entrySet()) {
                BitSet rows = partition.getValue();
                rows.and(candidates);
                Presence presence = presenceOf(replica, footprint, partition.getKey());
                if (!rows.isEmpty() && isKept(presence, replica, queries, rows, hadSameRows)) {
                    kept.or(rows);
                }
            }
            return kept;
        });
    }

    @Override
    public boolean mayKeepAny(Destination earlier, @Nullable Footprint footprint) {
        return footprint == null
                || ask(
                        earlier,
                        footprint,
                        replica -> !EnumSet.of(Presence.GONE).containsAll(presences(replica, footprint)));
    }

    @Override
    public boolean lacks(Destination destination, Piece piece) {
        BitSet all = new BitSet();
        all.set(0, piece.rows().rows());
        return ask(
                destination,
                null,
                replica -> isAbsenceProof(replica)
                        && search.find(queriesFor(replica, piece), all)
                                .filter(RowQueries.Matches::showsAbsence)
                                .isPresent());
    }

    /** Whether the server would show every row that has been inserted and not dropped. */
    private boolean isAbsenceProof(Replica replica) throws NoResponseException, ClickHouseException {
        TableParts current = partsOf(replica, table).orElse(null);
        if (current != null && current.hasUnfetchedParts()) {
            throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("The " + replica + " has yet to fetch parts of " + table);
        }
        return current != null && current.hasOnlyInsertedRows();
    }

    private Set<Presence> presences(Replica replica, Footprint footprint)
            throws NoResponseException, ClickHouseException {
        Set<Presence> presences = EnumSet.noneOf(Presence.class);
        for (TableFootprint each : footprint.tables()) {
            partsOf(replica, each.table())
                    .ifPresentOrElse(
                            current -> each.partitions()
                                    .keySet()
                                    .forEach(id -> presences.add(each.presenceIn(current, id, footprint.isPrompt()))),
                            () -> presences.add(Presence.GONE));
        }
        return presences;
    }

    private Presence presenceOf(Replica replica, @Nullable Footprint footprint, String partition)
            throws NoResponseException, ClickHouseException {
        TableParts current = partsOf(replica, table).orElse(null);
        if (current == null) {
            return Presence.GONE;
        }
        if (footprint != null) {
            return footprint.tables().get(0).presenceIn(current, partition, footprint.isPrompt());
        }
        boolean isEmpty =
                current.parts().stream().noneMatch(part -> part.partition().equals(partition));
        return isEmpty && isMergeTree(replica) ? Presence.GONE : Presence.UNSURE;
    }

    /** Block numbers can mislead, as when a merge has bridged a dropped part, and a wrong duplicate loses rows. */
    private boolean isKept(Presence byParts, Replica replica, RowQueries queries, BitSet rows, boolean hadSameRows)
            throws NoResponseException, ClickHouseException {
        if (byParts != Presence.KEPT) {
            return byParts == Presence.UNSURE && hasRows(replica, queries, rows, hadSameRows);
        }
        if (hadSameRows && search.contradicts(partsOf(replica, table).orElseThrow(), queries, rows)) {
            throw unknowable("it lacks them although its parts show no drop");
        }
        return true;
    }

    /** Decides by the table's contents, which prove a drop only if nothing else can have removed or changed rows. */
    private boolean hasRows(Replica replica, RowQueries queries, BitSet rows, boolean hadSameRows)
            throws NoResponseException, ClickHouseException {
        RowQueries.Matches matches =
                hadSameRows && isMergeTree(replica) ? search.find(queries, rows).orElse(null) : null;
        if (matches == null) {
            throw unknowable("its parts do not show whether it has been emptied since");
        }
        if (matches.found() == matches.sought()) {
            return true;
        }
        if (isAbsenceProof(replica) && matches.showsAbsence()) {
            return false;
        }
        throw unknowable("its parts do not show whether it has been emptied since, and it has " + matches.found()
                + " of " + matches.sought() + " rows that were looked for");
    }

    /** A key that the server cannot compute in a query leaves the partitions unknown, which is seldom in the way. */
    private static Optional<Map<String, BitSet>> partitionsOf(RowQueries queries)
            throws NoResponseException, ClickHouseException {
        try {
            return queries.byPartition();
        } catch (ClickHouseException refused) {
            if (PASSING_ERRORS.contains(refused.code())) {
                throw refused;
            }
            return Optional.empty();
        }
    }

    /** Asks the server that took the earlier batch. If all replicas have its rows, any of them that answers will do. */
    private <T> T ask(Destination earlier, @Nullable Footprint footprint, Question<T> question) {
        String writer = footprint == null ? earlier.replica() : footprint.replica();
        List<Replica> all = catalog.topology().replicas();
        List<Replica> able = Stream.concat(
                        all.stream().filter(replica -> replica.name().equals(writer)),
                        catalog.preferredReplicas(earlier.shard()).stream()
                                .filter(replica -> sharesRows(replica) || isOnlyReplica(replica, writer)))
                .distinct()
                .toList();
        ShardgateException failure = null;
        for (Replica replica : able) {
            failure = failures.get(replica);
            try {
                if (failure == null) {
                    return question.ask(replica);
                }
            } catch (NoResponseException unanswered) {
                failure = unanswered.toShardgateException();
            } catch (ClickHouseException refused) {
                failure = refused.toShardgateException().withKind(ErrorKind.UNAVAILABLE);
                if (!PASSING_ERRORS.contains(refused.code())) {
                    throw unknowable("it could not be examined (" + failure.message() + ")");
                }
            } catch (ShardgateException thrown) {
                if (!thrown.isTransient()) {
                    throw thrown;
                }
                failure = thrown;
            }
            failures.put(replica, failure);
        }
        throw failure == null ? unknowable("the server that took the first try is not known to the cluster") : failure;
    }

    private boolean sharesRows(Replica replica) {
        return pathOn(replica).filter(WritePath::isReplicated).isPresent();
    }

    private boolean isOnlyReplica(Replica replica, String writer) {
        return writer.equals(Outbox.ANY_REPLICA)
                && catalog.topology().replicasOf(replica.shard()).size() == 1;
    }

    private boolean isMergeTree(Replica replica) {
        return pathOn(replica)
                .filter(path -> path.table().engine().endsWith("MergeTree"))
                .isPresent();
    }

    private Optional<WritePath> pathOn(Replica replica) {
        return catalog.serverOf(replica).flatMap(server -> server.writePathOf(table));
    }

    /** The catalog may still have the partition key of a table that has just been created again. */
    private RowQueries queriesFor(Replica replica, Piece piece) throws NoResponseException, ClickHouseException {
        Optional<TableParts> current = partsOf(replica, table);
        Supplier<Optional<ServerTable>> definition = () -> pathOn(replica)
                .map(WritePath::table)
                .filter(each -> current.map(parts -> parts.isOf(each)).orElse(true));
        if (definition.get().isEmpty()) {
            catalog.refresh();
        }
        ServerTable known = definition
                .get()
                .orElseThrow(() -> ErrorCode.ALL_REPLICAS_ARE_STALE.exception(
                        "The gateway has not yet seen " + table + " on " + replica));
        return new RowQueries(client, urlOf(replica), known, piece);
    }

    private Optional<TableParts> partsOf(Replica replica, TableName name)
            throws NoResponseException, ClickHouseException {
        Map<TableName, Optional<TableParts>> known = parts.computeIfAbsent(replica, first -> new HashMap<>());
        Optional<TableParts> read = known.get(name);
        if (read == null) {
            boolean mayLag = catalog.serverOf(replica)
                    .flatMap(server -> server.table(name))
                    .filter(ServerTable::replicates)
                    .isPresent();
            read = new PartsReader(client, urlOf(replica), name).all(mayLag);
            known.put(name, read);
        }
        return read;
    }

    private static URI urlOf(Replica replica) {
        if (replica.url().isEmpty()) {
            throw ErrorCode.NETWORK_ERROR.exception("The gateway has not yet reached " + replica);
        }
        return URI.create(replica.url());
    }

    private ShardgateException unknowable(String why) {
        return ErrorCode.ABORTED.exception("These rows, or their token, were stored in " + table + " before, and " + why
                + ". Discard them if they are a retry. If they are a reload, insert them with a new"
                + " insert_deduplication_token");
    }
}
