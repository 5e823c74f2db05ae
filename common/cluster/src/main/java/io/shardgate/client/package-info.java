/** Pooled HTTP connections to the shards, and the client with which gateways and nodes call a node. */
@NullMarked
package io.shardgate.client;

import org.jspecify.annotations.NullMarked;
