package io.shardgate.gateway.kafka.delivery;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends one range in rounds. In each, the reader calls {@link #seal}, commits the result to Kafka, and only then calls
 * {@link #send}. Both calls block. If either throws, the partition pauses, and the range is read again and given to a
 * new transfer with the last seal that was committed.
 */
public interface RangeTransfer {
    /**
     * The end of a transfer.
     *
     * @param knownRows how many of the rows the shards are known to have had already
     * @param omittedRows how many of the rows were dead-lettered or skipped after they had been packed
     */
    record Delivered(long knownRows, long omittedRows) {}

    /**
     * Returns what another gateway must know, beyond the range's plan, to repeat the next send. It is null if the plan
     * is enough.
     *
     * @param maxChars how much room Kafka's metadata has for it. The text must need no escapes in JSON
     */
    default @Nullable String seal(int maxChars) {
        return null;
    }

    /** Sends what has been sealed. Returns nothing if the range needs another round. */
    Optional<Delivered> send();
}
