package io.shardgate.gateway.delivery.transport;

import io.shardgate.block.Block;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The batches that a {@link ShardWriter} has taken over from their senders, because it could neither store them nor
 * show that nothing of them is stored. Each is kept whole until it is stored or an operator decides.
 */
public interface HeldBatches {
    /** For a back end that can always find out what became of a batch. */
    HeldBatches NONE = new HeldBatches() {
        @Override
        public List<HeldBatch> list() {
            return List.of();
        }

        @Override
        public void retry(Predicate<TableName> tables) {}

        @Override
        public Optional<Instant> oldestUnsettled() {
            return Optional.empty();
        }
    };

    /**
     * @param table the local table
     * @param isInDoubt whether only an operator may send it again. Otherwise it is parked, and is retried.
     */
    record Summary(
            String id,
            Path folder,
            Destination destination,
            TableName table,
            boolean isInDoubt,
            int pieces,
            int rows,
            long bytes,
            Instant sealedAt,
            Instant heldAt,
            ShardgateException reason) {}

    /** One batch, with what an operator can do about it. */
    interface HeldBatch {
        Summary summary();

        Block rows() throws IOException;

        /**
         * Sends it again even if it is in doubt, and throws unless it is then stored.
         *
         * @param deduplicate whether the shard may still recognise it as a duplicate
         */
        void resend(boolean deduplicate) throws IOException;

        void declareStored() throws IOException;

        void discard() throws IOException;
    }

    List<HeldBatch> list();

    /** Tries once more to store the batches of these local tables that are unsettled or parked. */
    void retry(Predicate<TableName> tables) throws IOException;

    /** When the oldest batch was first sent that the writer is still sending, whether or not its sender waits. */
    Optional<Instant> oldestUnsettled();
}
