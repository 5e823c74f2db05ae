/** The primitives from which Shardgate's stored and wire formats are built. */
@NullMarked
package io.shardgate.binary;

import org.jspecify.annotations.NullMarked;
