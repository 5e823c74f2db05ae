/** Durable file operations, the data folder, and streams and buffers for request bodies. */
@NullMarked
package io.shardgate.io;

import org.jspecify.annotations.NullMarked;
