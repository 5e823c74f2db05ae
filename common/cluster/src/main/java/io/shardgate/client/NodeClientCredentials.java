package io.shardgate.client;

import io.shardgate.auth.ClusterSecret;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/** @param tls for nodes whose address is https. Their certificates must name that address */
public record NodeClientCredentials(ClusterSecret secret, Supplier<SSLContext> tls) {}
