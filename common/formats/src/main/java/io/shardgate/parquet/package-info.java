/** Writes parts, results and queries' temporary files as Parquet, and reads parts back for merges. */
@NullMarked
package io.shardgate.parquet;

import org.jspecify.annotations.NullMarked;
