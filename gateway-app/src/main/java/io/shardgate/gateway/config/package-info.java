/** The gateway's Spring configuration: its beans, properties, health indicators and metrics. */
@NullMarked
package io.shardgate.gateway.config;

import org.jspecify.annotations.NullMarked;
