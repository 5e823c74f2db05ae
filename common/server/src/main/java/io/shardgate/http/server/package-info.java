/** What the web server does around every request, whatever its route. */
@NullMarked
package io.shardgate.http.server;

import org.jspecify.annotations.NullMarked;
