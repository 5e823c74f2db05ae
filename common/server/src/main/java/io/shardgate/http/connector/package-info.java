/** What is changed in Tomcat's handling of connections. */
@NullMarked
package io.shardgate.http.connector;

import org.jspecify.annotations.NullMarked;
