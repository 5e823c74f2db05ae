/** The system tables of the running statements and of the query log. */
@NullMarked
package io.shardgate.querylog.tables;

import org.jspecify.annotations.NullMarked;
