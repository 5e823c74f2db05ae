package io.shardgate.gateway.peers;

import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Says which other gateways there are. */
public interface GatewayDirectory {
    /** For a gateway without a ZooKeeper, which knows of no others. */
    GatewayDirectory NONE = new GatewayDirectory() {
        @Override
        public List<Gateway> others() {
            return List.of();
        }

        @Override
        public void refresh() {}

        @Override
        public boolean isCurrent() {
            return true;
        }

        @Override
        public Optional<ShardgateException> whyUnknown() {
            return Optional.empty();
        }

        @Override
        public void announce(String url) {}

        @Override
        public void leave() {}

        @Override
        public boolean forget(UUID id) {
            return false;
        }
    };

    /** The other gateways as they were last known, with those that have left lately. */
    List<Gateway> others();

    /** Publishes this gateway's state and reads the list again. It waits for that only briefly. */
    void refresh();

    /** Whether changes of the list are noticed now. */
    boolean isCurrent();

    /** Says why, if the list has never been read. */
    Optional<ShardgateException> whyUnknown();

    /** Publishes this gateway's URL. */
    void announce(String url);

    /** Tells the others not to wait for this gateway, which is shutting down with empty queues. */
    void leave();

    /** Removes a gateway that is gone for good. Returns false if it was not listed. */
    boolean forget(UUID id);
}
