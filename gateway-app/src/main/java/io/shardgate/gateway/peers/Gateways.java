package io.shardgate.gateway.peers;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.SystemTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import tools.jackson.core.type.TypeReference;

/** All gateways, as this one sees them. A feature registers a {@link GatewayCall} here, which the others can then ask. */
public final class Gateways {
    /** The request or the answer of a call that needs none. */
    public enum Nothing {
        NOTHING
    }

    private final GatewayDirectory directory;
    private final GatewayTransport transport;
    private final Executor executor;
    private final Map<String, GatewayCall<?, ?>> calls = new ConcurrentHashMap<>();
    private volatile Gateway self;

    public Gateways(UUID id, GatewayDirectory directory, GatewayTransport transport, Executor executor) {
        this.directory = directory;
        this.transport = transport;
        this.executor = executor;
        self = new Gateway(id, "", Gateway.State.ACTIVE, 0);
    }

    /** Makes this gateway known to the others, once its port is open. */
    public void announce(String url) {
        self = new Gateway(self.id(), url, Gateway.State.ACTIVE, 0);
        directory.announce(url);
    }

    public Gateway self() {
        return self;
    }

    /** The other gateways, with those that have left lately. */
    public List<Gateway> others() {
        return directory.others();
    }

    /** Whether a gateway that has just joined would be among the others. */
    public boolean isListCurrent() {
        return directory.isCurrent() && directory.whyUnknown().isEmpty();
    }

    /** Says why, if this gateway cannot tell which others there are. */
    public Optional<ShardgateException> whyOthersAreUnknown() {
        return directory.whyUnknown();
    }

    /** Whether the gateway with this ID is running and can be reached. */
    public boolean answers(UUID id) {
        Optional<Gateway> other =
                toCall().stream().filter(each -> each.id().equals(id)).findAny();
        if (other.isEmpty()) {
            return id.equals(self.id());
        }
        try {
            start(other.get(), RemoteCall.PING, new byte[0], Deadline.NEVER).await();
            return true;
        } catch (ShardgateException silent) {
            return false;
        }
    }

    /** Stops calling a gateway that is gone for good. Returns false if it was not called anyway. */
    public boolean forget(UUID id) {
        boolean wasCalled = toCall().stream().anyMatch(other -> other.id().equals(id));
        return directory.forget(id) && wasCalled;
    }

    /** @param name a part of the call's route, which every gateway must register alike */
    public <Q, A> GatewayCall<Q, A> register(
            String name, Class<Q> request, TypeReference<A> answer, GatewayCall.Handler<Q, A> handler) {
        GatewayCall<Q, A> call =
                new GatewayCall<>(this, name, request, GatewayCall.JSON.constructType(answer), handler);
        if (calls.putIfAbsent(name, call) != null) {
            throw new IllegalStateException("Two calls between gateways are named " + name);
        }
        return call;
    }

    /** Returns the table with the rows of all gateways, and a last column {@code gateway}. It registers a call. */
    public SystemTable tableOfAll(SystemTable own) {
        return new TableOfAllGateways(this, own).table();
    }

    /**
     * Answers another gateway's call.
     *
     * @param addressee the ID of the gateway that the caller means. Addresses get reused.
     */
    public byte[] serve(String addressee, String name, byte[] request) throws IOException {
        if (!addressee.equals(self.id().toString())) {
            throw ErrorCode.NETWORK_ERROR.exception("Its address now belongs to a gateway with another data folder. If"
                    + " the old folder is gone for good, give it up with DELETE /api/v1/cluster/gateways/" + addressee);
        }
        if (name.equals(RemoteCall.PING)) {
            return new byte[] {1};
        }
        GatewayCall<?, ?> call = calls.get(name);
        if (call == null) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("Its release has no call " + name);
        }
        return call.serve(request);
    }

    /** While ZooKeeper is away, a gateway that had left may be back without a way to say so. */
    List<Gateway> toCall() {
        return directory.others().stream()
                .filter(other -> other.state() != Gateway.State.LEFT || !directory.isCurrent())
                .toList();
    }

    RemoteCall start(Gateway other, String name, byte[] request, Deadline deadline) {
        RemoteCall call = new RemoteCall(other, transport, directory, deadline);
        call.start(name, request, executor);
        return call;
    }
}
