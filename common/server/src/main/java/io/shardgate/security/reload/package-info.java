/** Reads the configuration's files again while the process runs, so that users can change without a restart. */
@NullMarked
package io.shardgate.security.reload;

import org.jspecify.annotations.NullMarked;
