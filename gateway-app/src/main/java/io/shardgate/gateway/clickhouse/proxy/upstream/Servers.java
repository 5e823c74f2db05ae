package io.shardgate.gateway.clickhouse.proxy.upstream;

import io.shardgate.client.HttpConnections;
import io.shardgate.client.NoResponseException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The servers that take callers' statements. They all go to the first live one, so that each sees what the one before
 * it did, even where a change has not reached the other servers yet.
 */
public final class Servers {

    private final List<URI> urls;
    private final Predicate<URI> seemsDown;
    private final HttpConnections connections;

    /** @param seemsDown says which servers to try last */
    public Servers(List<URI> urls, Predicate<URI> seemsDown, HttpConnections connections) {
        this.urls = urls;
        this.seemsDown = seemsDown;
        this.connections = connections;
    }

    /** The servers in the order in which they are to be tried. */
    public List<URI> inOrder() {
        List<URI> order = new ArrayList<>();
        int liveCount = 0;
        for (URI url : urls) {
            order.add(seemsDown.test(url) ? order.size() : liveCount++, url);
        }
        return order;
    }

    /** Goes on to the next server only if the call never reached one, since a statement must not run twice. */
    public Reply send(Call call, BooleanSupplier shouldCancel) throws NoResponseException {
        List<URI> order = inOrder();
        for (int i = 0; ; i++) {
            try {
                return sendTo(order.get(i), call, shouldCancel);
            } catch (NoResponseException failure) {
                if (failure.kind() != NoResponseException.Kind.UNREACHABLE
                        || i == order.size() - 1
                        || shouldCancel.getAsBoolean()) {
                    throw failure;
                }
            }
        }
    }

    public Reply sendTo(URI server, Call call, BooleanSupplier shouldCancel) throws NoResponseException {
        return new Reply(server, connections.open(call.to(server), "ClickHouse at " + server, shouldCancel));
    }
}
