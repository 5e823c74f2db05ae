/** A request's connection, where the servlet API does not reach. */
@NullMarked
package io.shardgate.http.connection;

import org.jspecify.annotations.NullMarked;
