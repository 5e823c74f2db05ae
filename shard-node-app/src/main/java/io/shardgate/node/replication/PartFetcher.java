package io.shardgate.node.replication;

import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches the parts that the log lists and this replica lacks. A new, empty replica is filled in the same way. */
final class PartFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(PartFetcher.class);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final int PARTS_AT_ONCE = 200;
    private static final long BYTES_AT_ONCE = 64 << 20;

    private final PartStorage files;
    private final LocalParts localParts;
    private final ShardPeers peers;
    private final ReplicationClient replicationClient;
    private volatile String problem = "";

    PartFetcher(PartStorage files, ShardPeers peers, ReplicationClient replicationClient) {
        this.files = files;
        localParts = files.localParts();
        this.peers = peers;
        this.replicationClient = replicationClient;
    }

    /** Returns the reason, if parts are still missing after every peer has been asked. */
    Optional<String> problem() {
        int missing = localParts.missing().size();
        return missing == 0 || problem.isEmpty()
                ? Optional.empty()
                : Optional.of("This replica lacks " + missing + " parts. " + problem);
    }

    Duration step() {
        boolean isLinking = tryLinking();
        // A part that has come since and can be linked has woken this job again.
        List<Part> wanted = localParts.missing().stream()
                .filter(part -> !isLinking || localParts.linkTarget(part).isEmpty())
                .toList();
        String reason = "No peer has them; SYSTEM RESTORE REPLICA gives them up";
        for (Replica peer : wanted.isEmpty() ? List.<Replica>of() : peers.all()) {
            try {
                fetchFrom(peer, wanted);
            } catch (ShardgateException failure) {
                LOG.debug("Fetching from {} failed", peer, failure);
                reason = failure.message();
            }
        }
        List<Part> missing = localParts.missing();
        boolean isStuck = !Collections.disjoint(Set.copyOf(missing), wanted);
        problem = isStuck ? reason : "";
        return isStuck ? RETRY : BackgroundJob.UNTIL_WOKEN;
    }

    private boolean tryLinking() {
        try {
            files.linkMissing();
            return true;
        } catch (IOException failure) {
            LOG.warn("A part could not be linked, and is fetched instead", failure);
            return false;
        }
    }

    private void fetchFrom(Replica peer, List<Part> wanted) {
        List<Part> request = new ArrayList<>();
        long bytes = 0;
        for (Iterator<Part> next = wanted.iterator(); next.hasNext(); ) {
            Part part = next.next();
            if (!localParts.has(part.name())) {
                request.add(part);
                bytes += part.bytes();
            }
            if (!request.isEmpty() && (!next.hasNext() || request.size() == PARTS_AT_ONCE || bytes >= BYTES_AT_ONCE)) {
                replicationClient.fetch(peer, request);
                request = new ArrayList<>();
                bytes = 0;
            }
        }
    }
}
