/** Limits the rows and bytes that each user may insert in a second. */
@NullMarked
package io.shardgate.insert.quota;

import org.jspecify.annotations.NullMarked;
