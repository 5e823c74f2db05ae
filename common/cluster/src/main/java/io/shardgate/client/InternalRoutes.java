package io.shardgate.client;

import io.shardgate.io.FileNameEscaper;
import java.util.UUID;

/** The paths and headers of the HTTP routes that a node serves to gateways and to other nodes. */
public final class InternalRoutes {
    public static final String PREFIX = "/internal/v1";
    public static final String BATCHES = PREFIX + "/batches";
    public static final String QUERIES = PREFIX + "/queries";
    public static final String COMMANDS = PREFIX + "/commands";
    public static final String MUTATIONS = PREFIX + "/mutations";
    public static final String PARTITIONS = PREFIX + "/partitions";
    public static final String PUSH = PREFIX + "/parts/push";
    public static final String FETCH = PREFIX + "/parts/fetch";
    public static final String INVENTORY = PREFIX + "/parts/inventory";
    public static final String FETCH_IDS = PREFIX + "/ids/fetch";
    public static final String FIND_IDS = PREFIX + "/ids/find";
    public static final String BACKUP_PIN = PREFIX + "/backups/pin";
    public static final String BACKUP_LEASE = PREFIX + "/backups/lease";
    public static final String BACKUP_READ = PREFIX + "/backups/read";
    public static final String RESTORE_REMAINDER = PREFIX + "/restores/remainder";
    public static final String RESTORE_RECEIVE = PREFIX + "/restores/receive";
    public static final String RESTORE_COMPLETE = PREFIX + "/restores/complete";

    /**
     * Names the replica that a request is meant for. Addresses get reused, and rows must never reach the wrong shard.
     */
    public static final String ADDRESSEE_HEADER = "X-Shardgate-To";

    public static final String SECRET_HEADER = "X-Shardgate-Secret";

    /** The content type of a response whose body is a failure, as {@link FailureCodec} writes it. */
    public static final String FAILURE_TYPE = "application/vnd.shardgate.failure";

    private InternalRoutes() {}

    public static String addressee(UUID cluster, int shard, String replica) {
        return cluster + "/" + shard + "/" + FileNameEscaper.escape(replica);
    }
}
