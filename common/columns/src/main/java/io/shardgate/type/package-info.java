/** ClickHouse's data types, and the visitor that makes code handle every one of them. */
@NullMarked
package io.shardgate.type;

import org.jspecify.annotations.NullMarked;
