/** Pins what a log holds of a database for a backup, and fills hidden tables from one. */
@NullMarked
package io.shardgate.node.backup;

import org.jspecify.annotations.NullMarked;
