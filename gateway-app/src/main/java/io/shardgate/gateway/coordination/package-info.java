/** What gateways tell the cluster of their queues, and the drains and changes of the shard weights that wait for that. */
@NullMarked
package io.shardgate.gateway.coordination;

import org.jspecify.annotations.NullMarked;
