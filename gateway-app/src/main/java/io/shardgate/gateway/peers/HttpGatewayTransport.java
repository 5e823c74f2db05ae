package io.shardgate.gateway.peers;

import io.shardgate.client.HttpConnections;
import io.shardgate.client.InternalClient;
import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.client.NodeClientCredentials;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** Calls another gateway as nodes are called: on an internal route, with the cluster secret. */
public final class HttpGatewayTransport implements GatewayTransport, AutoCloseable {
    public static final String ROUTE = InternalRoutes.PREFIX + "/gateway/";

    private final InternalClient client;

    public HttpGatewayTransport(NodeClientCredentials credentials, Scheduler scheduler) {
        client = new InternalClient(credentials, scheduler);
    }

    @Override
    public byte[] send(Gateway to, String call, byte[] request, BooleanSupplier shouldCancel)
            throws NoResponseException {
        InternalClient.Target target =
                new InternalClient.Target(to.url() + ROUTE + call, to.id().toString(), to.url());
        try (NodeClient.Response response =
                client.open(target, request.length, out -> out.write(request), shouldCancel)) {
            return response.body().readAllBytes();
        } catch (IOException failure) {
            throw HttpConnections.noResponse(to.url(), shouldCancel, failure);
        } catch (ShardgateException refusal) {
            // It is this gateway's secret that was refused, so the user must not be asked to log in again.
            if (refusal.kind() == ErrorKind.UNAUTHENTICATED) {
                throw new NoResponseException(NoResponseException.Kind.UNREACHABLE, refusal.message(), refusal);
            }
            throw refusal;
        }
    }

    @Override
    public void close() throws IOException {
        client.close();
    }
}
