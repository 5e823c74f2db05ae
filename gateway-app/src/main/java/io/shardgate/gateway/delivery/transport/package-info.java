/** Builds batches and sends them to a shard, with failover between its replicas. */
@NullMarked
package io.shardgate.gateway.delivery.transport;

import org.jspecify.annotations.NullMarked;
