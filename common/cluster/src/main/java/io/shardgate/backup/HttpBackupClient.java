package io.shardgate.backup;

import io.shardgate.client.CommandSender;
import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Sends the requests of backups and restores to one replica's internal HTTP routes. */
public final class HttpBackupClient implements BackupSource, RestoreTarget {
    /** A file may rightly take long. After this time, it is abandoned only if its replica no longer counts as alive. */
    private static final Duration MIN_WAIT = Duration.ofSeconds(10);

    private final CommandSender sender;
    private final NodeClient client;
    private final ClusterView cluster;
    private final Replica replica;

    public HttpBackupClient(CommandSender sender, NodeClient client, ClusterView cluster, Replica replica) {
        this.sender = sender;
        this.client = client;
        this.cluster = cluster;
        this.replica = replica;
    }

    @Override
    public StoreSnapshot pin(PinRequest request) {
        return StoreSnapshot.FORMAT.read(send(InternalRoutes.BACKUP_PIN, PinRequest.FORMAT.write(request)));
    }

    @Override
    public void updateLease(LeaseRequest request) {
        send(InternalRoutes.BACKUP_LEASE, LeaseRequest.FORMAT.write(request));
    }

    @Override
    public void read(ReadRequest request, OutputStream out) {
        try (NodeClient.Response answer = client.open(NodeClient.Request.of(
                replica, InternalRoutes.BACKUP_READ, ReadRequest.FORMAT.write(request), untilDead()))) {
            answer.body().transferTo(out);
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        } catch (IOException failure) {
            throw ErrorCode.NETWORK_ERROR.exception(
                    "Copying " + request.path() + " from " + replica + " failed: " + failure, failure);
        }
    }

    @Override
    public StoreRestore remainderOf(StoreRestore restore) {
        return StoreRestore.FORMAT.read(send(InternalRoutes.RESTORE_REMAINDER, StoreRestore.FORMAT.write(restore)));
    }

    @Override
    public void receive(InputStream upload, long bytes) {
        try {
            client.call(new NodeClient.Request(
                    replica, InternalRoutes.RESTORE_RECEIVE, bytes, upload::transferTo, untilDead()));
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        } catch (ShardgateException failure) {
            throw failure.withMessage("At " + replica + ": " + failure.message());
        }
    }

    @Override
    public void complete(StoreRestore restore) {
        send(InternalRoutes.RESTORE_COMPLETE, StoreRestore.FORMAT.write(restore));
    }

    private byte[] send(String route, byte[] command) {
        return sender.sendToOne(route, command, List.of(replica));
    }

    private BooleanSupplier untilDead() {
        Deadline deadline = Deadline.after(MIN_WAIT);
        return () -> deadline.hasPassed() && !cluster.isAlive(replica);
    }
}
