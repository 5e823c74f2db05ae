package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.cluster.ShardRouting;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimRegistry;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimStatus;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimedId;
import io.shardgate.gateway.clickhouse.dedup.claims.IdClaim;
import io.shardgate.gateway.clickhouse.dedup.evidence.Footprint;
import io.shardgate.gateway.clickhouse.dedup.evidence.StoredRows;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * The {@link RetryFilter} that goes by the gateway's own block IDs. An ID that is new costs one lookup, and a batch two
 * entries in its table's log. Only an ID that comes again makes it ask ClickHouse whether the rows are still there.
 */
public final class IdRetryFilter implements RetryFilter {
    private final ClaimRegistry registry;
    private final StoredRows storedRows;
    private final Supplier<ShardRouting> routing;
    private final ClaimWaits waits = new ClaimWaits();
    private final LongAdder duplicates = new LongAdder();
    private final LongAdder conflicts = new LongAdder();

    /** The footprints that wait for ZooKeeper, by token. One that was taken again later would be worth less. */
    private final Map<String, Footprint> unrecorded = new ConcurrentHashMap<>();

    public IdRetryFilter(ClaimRegistry registry, StoredRows storedRows, Supplier<ShardRouting> routing) {
        this.registry = registry;
        this.storedRows = storedRows;
        this.routing = routing;
    }

    @Override
    public List<Verdict> screen(Destination destination, TableName table, URI server, List<Piece> pieces) {
        if (pieces.stream().noneMatch(BatchScreening::applies)) {
            return pieces.stream().map(BatchScreening::sendWithoutIds).toList();
        }
        BatchScreening screening = new BatchScreening(
                destination, registry.of(table).view(), storedRows.inspect(table), waits, routing.get());
        List<Verdict> verdicts = pieces.stream().map(screening::screen).toList();
        duplicates.add(screening.duplicates());
        conflicts.add(screening.conflicts());
        return verdicts;
    }

    @Override
    public boolean claim(Claim claim) {
        List<ClaimedId> ids = new ArrayList<>(claim.ids().size());
        long checkedBelow = Long.MAX_VALUE;
        for (byte[] bytes : claim.ids()) {
            PieceIds piece = PieceIds.read(bytes);
            ids.addAll(piece.all());
            checkedBelow = Math.min(checkedBelow, piece.checkedBelow());
        }
        return registry.of(claim.table()).claim(new IdClaim(idOf(claim), claim.destination(), ids), checkedBelow);
    }

    @Override
    public void stored(Claim claim, URI server, Duration sinceSealed, Optional<Confirmation> confirmation) {
        boolean hasRows =
                claim.ids().stream().anyMatch(ids -> PieceIds.read(ids).block().hasRows());
        Footprint footprint = unrecorded.get(claim.token());
        if (footprint == null && hasRows) {
            footprint = storedRows
                    .footprintOf(claim.table(), server, sinceSealed, confirmation)
                    .orElse(null);
        }
        if (footprint != null) {
            unrecorded.put(claim.token(), footprint);
        }
        settle(claim, ClaimStatus.stored(footprint));
        unrecorded.remove(claim.token());
    }

    @Override
    public void held(Claim claim) {
        settle(claim, ClaimStatus.IN_DOUBT);
    }

    @Override
    public void release(Claim claim) {
        settle(claim, ClaimStatus.RELEASED);
    }

    /** How many pieces have had rows dropped as duplicates since the gateway started. */
    public long duplicates() {
        return duplicates.sum();
    }

    /** How many of those had a token that was in use for other rows. */
    public long conflicts() {
        return conflicts.sum();
    }

    private void settle(Claim claim, ClaimStatus status) {
        registry.of(claim.table()).settle(idOf(claim), status);
    }

    private static UUID idOf(Claim claim) {
        Hash128 hash = Hash128.of(claim.token());
        return new UUID(hash.high(), hash.low());
    }
}
