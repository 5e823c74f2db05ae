/** Keeps the bad rows that acknowledged inserts have skipped, so that they can be mended and sent again. */
@NullMarked
package io.shardgate.insert.skipped;

import org.jspecify.annotations.NullMarked;
