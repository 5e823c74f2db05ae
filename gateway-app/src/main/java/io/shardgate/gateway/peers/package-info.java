/** How a gateway finds the other gateways and calls them, so that any of them can answer for all. */
@NullMarked
package io.shardgate.gateway.peers;

import org.jspecify.annotations.NullMarked;
