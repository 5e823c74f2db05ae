/** The Spring configuration and the properties of a shard node. */
@NullMarked
package io.shardgate.node.config;

import org.jspecify.annotations.NullMarked;
