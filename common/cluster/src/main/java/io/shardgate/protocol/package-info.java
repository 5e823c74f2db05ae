/** The messages that gateways and nodes send each other. A queue stores pieces in the same form. */
@NullMarked
package io.shardgate.protocol;

import org.jspecify.annotations.NullMarked;
