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
 * Gives each block of one insert its {@link BlockIdentity}: the token from which a shard derives the block's IDs, one
 * for each partition. The token comes from the producer's deduplication token if there is one, and otherwise from the
 * hash of the rows.
 *
 * <p>How tokens and digests are computed is a stored format. After any change to it, the retry of an insert from before
 * the upgrade would be stored twice.
 */
public final class BlockIdentityAssigner {
    private final Schema schema;
    private final Table table;
    private final LocalTable storage;
    private final Settings settings;
    private final boolean isInTableOrder;
    private final boolean lastRowWins;
    private final FailedInsertTokens failedTokens;
    private final String token;
    private final @Nullable Hash128 idempotencyKey;
    private final List<Assignment> assignments = new ArrayList<>(1);
    private Hash128 requestDigest = Hash128.ZERO;

    /**
     * A token that was assigned to a block without a producer's token.
     *
     * @param isRetry whether the token was taken over from an insert that failed
     */
    private record Assignment(Hash128 rows, Hash128 token, boolean isRandom, boolean isRetry) {}

    /**
     * @param isKeyed whether the producer's token is an idempotency key
     * @param isInTableOrder whether the table gives the rows' columns their order, and not the producer's list
     * @param lastRowWins whether the rows reach a table in which a later row replaces an earlier one
     */
    public BlockIdentityAssigner(
            TableName tableName,
            Settings settings,
            boolean isKeyed,
            boolean isInTableOrder,
            Schema schema,
            boolean lastRowWins,
            FailedInsertTokens failedTokens) {
        this.schema = schema;
        this.isInTableOrder = isInTableOrder;
        this.lastRowWins = lastRowWins && schema.isFormat2();
        this.failedTokens = failedTokens;
        table = schema.table(tableName);
        storage = schema.storageOf(tableName);
        this.settings = settings;
        token = settings.get(InsertSettings.TOKEN);
        idempotencyKey = isKeyed && isDeduplicated() && !token.isEmpty() && schema.isFormat2()
                ? Hash128.of("key").combine(token)
                : null;
    }

    public IdentifiedBlock assign(RevisedInput read, int number) {
        InputBlock input = read.withoutRetired();
        if (!isDeduplicated()) {
            Hash128 token = randomToken();
            return new IdentifiedBlock(
                    input, null, new BlockIdentity(BlockIdentity.Kind.NONE, token, 0, Set.of()), token, Set.of());
        }
        return token.isEmpty()
                ? byRows(input, read.hashes(isInTableOrder, /* mustBeExact= */ true))
                : byToken(input, read.hashes(isInTableOrder, /* mustBeExact= */ false), number);
    }

    /** The request's idempotency key, with the digest of the blocks that have been read so far. */
    public Optional<BlockIdentity.IdempotencyKey> idempotencyKey() {
        return Optional.ofNullable(idempotencyKey)
                .map(hash -> new BlockIdentity.IdempotencyKey(hash, requestDigest.low()));
    }

    /**
     * Keeps the tokens of a failed insert for its retry, if some of its rows may have been stored. A token that was
     * taken over from an earlier failure is always kept, because that earlier insert may have stored rows.
     */
    public void failed(boolean mayHaveStored) {
        assignments.stream()
                .filter(block -> mayHaveStored || block.isRetry())
                .forEach(block -> failedTokens.put(block.rows(), block.token(), block.isRandom()));
    }

    private IdentifiedBlock byToken(InputBlock input, RowHashes hashes, int number) {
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

    private IdentifiedBlock byRows(InputBlock input, RowHashes hashes) {
        TableName name = table.definition().nameInTokens();
        Hash128 rows = Hash128.of("rows")
                .combine(name.database())
                .combine(name.table())
                .combine(settings.get(InsertSettings.SHARD_ID))
                .combine(hashes.unorderedDigest());
        // The digest of an order is never 0, because 0 means that the order does not matter.
        long order = lastRowWins ? hashes.orderedDigest().low() | 1 : 0;
        Set<String> volatileColumns = VolatileColumns.of(input, table.columns(), storage.columns());
        Hash128 failureKey = order == 0 ? rows : rows.combine(order);

        // If a default comes from the clock or is random, the same event sent again on purpose looks like a retry.
        // Dropping it would be the worse mistake, so the block gets a random token unless an equal block has failed.
        boolean mayBeRepeat = !volatileColumns.isEmpty() && schema.isFormat2();
        Optional<Hash128> earlier = failedTokens.take(failureKey, mayBeRepeat);
        Hash128 own = mayBeRepeat ? earlier.orElseGet(BlockIdentityAssigner::randomToken) : rows;
        boolean isRandom = !own.equals(rows);
        assignments.add(new Assignment(failureKey, own, isRandom, earlier.isPresent()));

        Hash128 format1Token = isRandom && wereInFormat1(volatileColumns) ? rows : null;
        BlockIdentity identity =
                new BlockIdentity(BlockIdentity.Kind.DERIVED, own, order, List.of(), Set.of(), format1Token, null);
        // If the first try came before these columns were added, its retry must be identified as if they were absent.
        boolean predatesThem = !isRandom && schema.addedColumnsOf(table).containsAll(volatileColumns);
        return new IdentifiedBlock(input, hashes, identity, rows, predatesThem ? Set.of() : volatileColumns);
    }

    /**
     * Whether a block with these volatile columns may have been stored in format 1, which identified it by its rows.
     */
    private boolean wereInFormat1(Set<String> columns) {
        return storage.definition().history().createdAt() == 0
                && !schema.addedColumnsOf(storage).containsAll(columns);
    }

    public boolean isDeduplicated() {
        if (!InsertSettings.deduplicates(settings)) {
            return false;
        }
        DedupWindowKind window = storage.windowFor(settings);
        return settings.get(InsertSettings.DEDUPLICATE_IN_VIEWS)
                || (token.isEmpty()
                        ? storage.deduplicatesContent(window)
                        : !storage.limitsOf(window).isOff());
    }

    private static Hash128 randomToken() {
        RandomGenerator random = TimeAndRandom.current().random();
        return new Hash128(random.nextLong(), random.nextLong());
    }
}
