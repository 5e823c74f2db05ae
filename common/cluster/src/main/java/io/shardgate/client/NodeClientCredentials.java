package io.shardgate.client;

import io.shardgate.auth.ClusterSecret;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/**
 * What a {@link NodeClient} needs to authenticate itself and the nodes that it calls. Gateways call each other with it too.
 *
 * @param tls the context for nodes with an https address. A node's certificate must name that address.
 */
public record NodeClientCredentials(ClusterSecret secret, Supplier<SSLContext> tls) {}
