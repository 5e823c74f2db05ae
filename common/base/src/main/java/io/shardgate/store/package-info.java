/** The embedded databases of a process: its catalog in H2, and a key-value store in RocksDB. */
@NullMarked
package io.shardgate.store;

import org.jspecify.annotations.NullMarked;
