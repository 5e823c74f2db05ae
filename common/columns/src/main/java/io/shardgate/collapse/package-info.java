/** How ReplacingMergeTree and SummingMergeTree collapse rows that have the same sort key. */
@NullMarked
package io.shardgate.collapse;

import org.jspecify.annotations.NullMarked;
