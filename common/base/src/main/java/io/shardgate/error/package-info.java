/** The one catalogue of errors, under ClickHouse's codes and names. */
@NullMarked
package io.shardgate.error;

import org.jspecify.annotations.NullMarked;
