/** What a backup consists of, and the requests with which a gateway takes one from the nodes or restores one. */
@NullMarked
package io.shardgate.backup;

import org.jspecify.annotations.NullMarked;
