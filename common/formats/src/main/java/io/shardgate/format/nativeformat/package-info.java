/** The reader and writer of Native, ClickHouse's columnar format. */
@NullMarked
package io.shardgate.format.nativeformat;

import org.jspecify.annotations.NullMarked;
