/** A file system, a catalog and a key-value store that lose what was not synced. */
package io.shardgate.testkit.disk;
