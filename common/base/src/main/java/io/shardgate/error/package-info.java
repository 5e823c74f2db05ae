/** The errors that Shardgate reports, with ClickHouse's codes and names. */
@NullMarked
package io.shardgate.error;

import org.jspecify.annotations.NullMarked;
