package io.shardgate.client;

import io.shardgate.cluster.Replica;
import java.util.function.BooleanSupplier;

/** Sends a command to one replica, and returns its answer. A refusal is thrown with the node's own code. */
public interface CommandTransport {
    /**
     * @param route one of the {@link InternalRoutes}
     * @param shouldCancel is asked now and then while the answer is awaited
     */
    byte[] send(Replica replica, String route, byte[] command, BooleanSupplier shouldCancel) throws NoResponseException;

    static CommandTransport overHttp(NodeClient client) {
        return (replica, route, command, shouldCancel) ->
                client.call(NodeClient.Request.of(replica, route, command, shouldCancel));
    }
}
