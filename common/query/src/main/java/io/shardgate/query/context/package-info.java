/** What a caller gives a query: its settings, its time and the tables that it may read. */
@NullMarked
package io.shardgate.query.context;

import org.jspecify.annotations.NullMarked;
