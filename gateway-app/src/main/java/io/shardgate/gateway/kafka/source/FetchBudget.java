package io.shardgate.gateway.kafka.source;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that the fetched records of all sources share. Each source may overdraw it by one poll. */
public final class FetchBudget {
    private final long limit;
    private final AtomicLong total = new AtomicLong();

    /** One source's share of the budget. Only that source's thread uses it. */
    public final class Share {
        private long held;

        public void hold(long bytes) {
            total.addAndGet(bytes - held);
            held = bytes;
        }

        /** A source that holds nothing may always fetch, so that no other can starve it. */
        public boolean hasRoom() {
            return held == 0 || total.get() < limit;
        }
    }

    public FetchBudget(long limit) {
        this.limit = limit;
    }

    public Share newShare() {
        return new Share();
    }
}
