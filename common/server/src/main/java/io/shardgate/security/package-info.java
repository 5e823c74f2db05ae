/** Authenticates and authorizes HTTP requests, with Spring Security. */
@NullMarked
package io.shardgate.security;

import org.jspecify.annotations.NullMarked;
