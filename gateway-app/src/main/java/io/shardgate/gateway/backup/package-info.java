/** Takes and restores backups for a client that keeps the files. Any gateway can serve any step. */
@NullMarked
package io.shardgate.gateway.backup;

import org.jspecify.annotations.NullMarked;
