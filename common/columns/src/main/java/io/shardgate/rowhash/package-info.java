/** The 128-bit hashes of rows from which block IDs are made. */
@NullMarked
package io.shardgate.rowhash;

import org.jspecify.annotations.NullMarked;
