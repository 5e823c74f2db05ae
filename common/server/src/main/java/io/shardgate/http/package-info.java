/** The routes that both apps serve: ClickHouse's HTTP interface and the REST insert. */
@NullMarked
package io.shardgate.http;

import org.jspecify.annotations.NullMarked;
