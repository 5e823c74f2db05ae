/**
 * Reads the values of a Parquet file that anyone may have written, with parquet-java's metadata classes and decoders.
 * The library allocates whatever a file claims to need, so each claim is first charged to a {@code ReadBudget}. Its
 * file reader offers no place for that, and needs Hadoop.
 */
@NullMarked
package io.shardgate.format.parquet.file;

import org.jspecify.annotations.NullMarked;
