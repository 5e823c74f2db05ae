/** Functions of URLs and IP addresses. */
@NullMarked
package io.shardgate.function.scalar.network;

import org.jspecify.annotations.NullMarked;
