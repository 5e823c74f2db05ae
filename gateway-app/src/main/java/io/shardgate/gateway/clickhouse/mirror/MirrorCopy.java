package io.shardgate.gateway.clickhouse.mirror;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.store.Catalog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The copy of the mirror in the gateway's own catalog, which lets it accept rows after a start without ClickHouse. */
final class MirrorCopy {
    private static final String SHELF = "clickhouse-catalog";
    private static final VersionedJsonCodec<MirrorState> FORMAT =
            new VersionedJsonCodec<>("The copy of ClickHouse's catalog", 1, MirrorState.class);

    private final Catalog catalog;
    private volatile @Nullable ShardgateException failure;

    MirrorCopy(Catalog catalog) {
        this.catalog = catalog;
    }

    /** A damaged copy counts as none, because the servers can give it all again. */
    MirrorState read() {
        try {
            return catalog.get(SHELF, 0).map(FORMAT::read).orElse(MirrorState.EMPTY);
        } catch (ShardgateException unreadable) {
            if (unreadable.code() == ErrorCode.UNKNOWN_FORMAT_VERSION) {
                throw unreadable;
            }
            catalog.reportDamage(unreadable.message());
            return MirrorState.EMPTY;
        }
    }

    /** A failure is kept, not thrown: a gateway with a full disk must still follow the servers to drain its queue. */
    void write(MirrorState state) {
        try {
            catalog.putSynced(List.of(new Catalog.Item(SHELF, 0, FORMAT.write(state))));
            failure = null;
        } catch (ShardgateException unwritten) {
            failure = unwritten;
        }
    }

    /** The failure that keeps the copy out of date, if there is one. */
    Optional<ShardgateException> failure() {
        return Optional.ofNullable(failure);
    }
}
