/** The interfaces of format readers and writers, and the buffering, name matching and error reporting that all formats share. */
@NullMarked
package io.shardgate.format;

import org.jspecify.annotations.NullMarked;
