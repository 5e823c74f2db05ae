package io.shardgate.gateway.peers;

import io.shardgate.client.NoResponseException;
import java.util.function.BooleanSupplier;

/** Carries a call to another gateway. */
public interface GatewayTransport {
    /** For a gateway without a ZooKeeper, which has nobody to call. */
    GatewayTransport NONE = (to, call, request, shouldCancel) -> {
        throw new IllegalStateException("A gateway without a ZooKeeper knows of no other");
    };

    /**
     * Returns the gateway's answer, or throws its failure.
     *
     * @param shouldCancel is polled while the answer is awaited
     */
    byte[] send(Gateway to, String call, byte[] request, BooleanSupplier shouldCancel) throws NoResponseException;
}
