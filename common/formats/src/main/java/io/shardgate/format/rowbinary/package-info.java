/** Readers and writers of the RowBinary formats, and the binary layout of each type. */
@NullMarked
package io.shardgate.format.rowbinary;

import org.jspecify.annotations.NullMarked;
