package io.shardgate.gateway.queue.log;

import java.util.Comparator;

/**
 * A place between two records.
 *
 * @param segment the number of its segment's first record
 * @param number that of the record which follows. Numbers run on from one source of a queue to the next.
 */
public record QueuePosition(long segment, long offset, long number) {
    public static final QueuePosition START = new QueuePosition(0, 0, 0);

    public static final Comparator<QueuePosition> ORDER =
            Comparator.comparingLong(QueuePosition::segment).thenComparingLong(QueuePosition::offset);
}
