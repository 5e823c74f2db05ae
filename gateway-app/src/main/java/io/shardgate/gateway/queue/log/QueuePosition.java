package io.shardgate.gateway.queue.log;

import java.util.Comparator;

/**
 * A position between two records of a queue.
 *
 * @param segment the number of the first record of its segment
 * @param offset the byte offset in that segment
 * @param number the number of the next record. Numbers continue from one source of a queue to the next.
 */
public record QueuePosition(long segment, long offset, long number) {
    public static final QueuePosition START = new QueuePosition(0, 0, 0);

    public static final Comparator<QueuePosition> ORDER =
            Comparator.comparingLong(QueuePosition::segment).thenComparingLong(QueuePosition::offset);
}
