package io.shardgate.insert;

import io.shardgate.auth.Quota;
import io.shardgate.auth.User;
import io.shardgate.block.InputBlock;
import io.shardgate.insert.quota.InsertQuotas;
import io.shardgate.io.CountingInputStream;

/** Counts what one insert reads, and pays for it at the end, whether or not the insert has succeeded. */
final class QuotaUsage implements AutoCloseable {
    private final InsertQuotas quotas;
    private final User user;
    private long rows;
    private long bytes;

    QuotaUsage(InsertQuotas quotas, User user) {
        this.quotas = quotas;
        this.user = user;
    }

    InsertBody countingBytes(InsertBody body) {
        if (user.quota().bytesPerSecond() == 0) {
            return body;
        }
        return body.withStream(new CountingInputStream(body.stream()) {
            @Override
            protected void onBytesRead(long total) {
                bytes = total;
            }
        });
    }

    /** @param countsBytes whether the rows' size in memory stands for that of a body */
    ChunkSource countingRows(ChunkSource chunks, boolean countsBytes) {
        if (user.quota().equals(Quota.NONE)) {
            return chunks;
        }
        return () -> {
            InputBlock chunk = chunks.next();
            if (chunk != null) {
                rows += chunk.block().rows();
                bytes += countsBytes ? chunk.block().byteSize() : 0;
            }
            return chunk;
        };
    }

    void addRows(long count) {
        rows += count;
    }

    @Override
    public void close() {
        quotas.pay(user, rows, bytes);
    }
}
