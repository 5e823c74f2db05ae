package io.shardgate.insert.blockid;

import io.shardgate.block.InputBlock;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Gives each block of one insert the identity by which a shard knows its retry. How tokens and digests are computed is a
 * stored format: a change would let the retry of an insert from before an upgrade through.
 */
public final class BlockIdAssigner {
    private final Schema schema;
    private final Table table;
    private final LocalTable storage;
    private final Settings settings;
    private final boolean lastRowWins;
    private final FailedInsertTokens failedTokens;
    private final String token;
    private final @Nullable Hash128 idempotencyKey;
    private final List<Named> named = new ArrayList<>(1);
    private Hash128 requestDigest = Hash128.ZERO;

    /** @param isRetry whether the token is that of an earlier failure */
    private record Named(Hash128 rows, Hash128 token, boolean isDrawn, boolean isRetry) {}

    /** @param lastRowWins whether the rows reach a table in which a later row replaces an earlier one */
    public BlockIdAssigner(
            TableName tableName,
            Settings settings,
            boolean isKeyed,
            Schema schema,
            boolean lastRowWins,
            FailedInsertTokens failedTokens) {
        this.schema = schema;
        this.lastRowWins = lastRowWins && schema.isUpgraded();
        this.failedTokens = failedTokens;
        table = schema.table(tableName);
        storage = schema.storageOf(tableName);
        this.settings = settings;
        token = settings.get(InsertSettings.TOKEN);
        idempotencyKey = isKeyed && isDeduplicated() && !token.isEmpty() && schema.isUpgraded()
                ? Hash128.of("key").combine(token)
                : null;
    }

    public IdentifiedBlock assign(InputBlock input, int number) {
        if (!isDeduplicated()) {
            Hash128 drawn = drawToken();
            return new IdentifiedBlock(
                    input, null, new BlockIdentity(BlockIdentity.Kind.NONE, drawn, 0, Set.of()), drawn, Set.of());
        }
        return token.isEmpty() ? byRows(input) : byToken(input, number);
    }

    /** The request's idempotency key, with the digest of the blocks that have been named. */
    public Optional<BlockIdentity.IdempotencyKey> idempotencyKey() {
        return Optional.ofNullable(idempotencyKey)
                .map(hash -> new BlockIdentity.IdempotencyKey(hash, requestDigest.low()));
    }

    /** Leaves the tokens for the retry. One that was taken from an earlier failure goes back in any case. */
    public void failed(boolean mayHaveStored) {
        named.stream()
                .filter(block -> mayHaveStored || block.isRetry())
                .forEach(block -> failedTokens.put(block.rows(), block.token(), block.isDrawn()));
    }

    private IdentifiedBlock byToken(InputBlock input, int number) {
        RowHashes hashes = RowHashes.of(input);
        Hash128 digest = hashes.unorderedDigest();
        Hash128 own = Hash128.of("token").combine(token).combine(number);
        requestDigest = requestDigest.combine(lastRowWins ? hashes.orderedDigest() : digest);
        BlockIdentity identity = new BlockIdentity(
                BlockIdentity.Kind.GIVEN,
                own,
                digest.low(),
                List.of(),
                Set.of(),
                null,
                idempotencyKey().orElse(null));
        return new IdentifiedBlock(input, hashes, identity, own, Set.of());
    }

    private IdentifiedBlock byRows(InputBlock input) {
        RowHashes hashes = RowHashes.of(input);
        Hash128 rows = Hash128.of("rows")
                .combine(table.name().database())
                .combine(table.name().table())
                .combine(settings.get(InsertSettings.SHARD_ID))
                .combine(hashes.unorderedDigest());
        // Never 0, which stands for any order.
        long order = lastRowWins ? hashes.orderedDigest().low() | 1 : 0;
        Set<String> volatileColumns = VolatileColumns.of(input, table.columns(), storage.columns());
        Hash128 failureKey = order == 0 ? rows : rows.combine(order);

        // With a value from the clock or chance, a repeat looks like a retry, and losing it would be the worse mistake.
        boolean mayBeRepeat = !volatileColumns.isEmpty() && schema.isUpgraded();
        Optional<Hash128> earlier = failedTokens.take(failureKey, mayBeRepeat);
        Hash128 own = mayBeRepeat ? earlier.orElseGet(BlockIdAssigner::drawToken) : rows;
        boolean isDrawn = !own.equals(rows);
        named.add(new Named(failureKey, own, isDrawn, earlier.isPresent()));

        Hash128 format1Token = isDrawn && wereInFormat1(volatileColumns) ? rows : null;
        BlockIdentity identity =
                new BlockIdentity(BlockIdentity.Kind.DERIVED, own, order, List.of(), Set.of(), format1Token, null);
        // A retry whose first try came before these columns were added must be named as if they were not there.
        boolean predatesThem = !isDrawn && schema.addedColumnsOf(table).containsAll(volatileColumns);
        return new IdentifiedBlock(input, hashes, identity, rows, predatesThem ? Set.of() : volatileColumns);
    }

    /** Whether format 1 can have stored such a block, which it knew by its rows. */
    private boolean wereInFormat1(Set<String> columns) {
        return storage.definition().history().createdAt() == 0
                && !schema.addedColumnsOf(storage).containsAll(columns);
    }

    private boolean isDeduplicated() {
        boolean isAsyncOff = settings.get(InsertSettings.ASYNC)
                && !settings.get(InsertSettings.ASYNC_DEDUPLICATE)
                && (token.isEmpty() || settings.isExplicit(InsertSettings.ASYNC_DEDUPLICATE));
        if (!settings.get(InsertSettings.DEDUPLICATE) || isAsyncOff) {
            return false;
        }
        DedupWindowKind window = storage.windowFor(settings);
        return settings.get(InsertSettings.DEDUPLICATE_IN_VIEWS)
                || (token.isEmpty()
                        ? storage.deduplicatesContent(window)
                        : !storage.limitsOf(window).isOff());
    }

    private static Hash128 drawToken() {
        RandomGenerator random = TimeAndRandom.current().random();
        return new Hash128(random.nextLong(), random.nextLong());
    }
}
