/** Readers and writers of CSV and TabSeparated, with header detection. */
@NullMarked
package io.shardgate.format.delimited;

import org.jspecify.annotations.NullMarked;
