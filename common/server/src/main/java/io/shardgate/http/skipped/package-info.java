/** The REST routes that list, download and discard the bad rows of inserts. */
@NullMarked
package io.shardgate.http.skipped;

import org.jspecify.annotations.NullMarked;
