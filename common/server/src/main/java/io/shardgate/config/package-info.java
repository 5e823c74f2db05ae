/** The Spring configuration that both apps share. */
@NullMarked
package io.shardgate.config;

import org.jspecify.annotations.NullMarked;
