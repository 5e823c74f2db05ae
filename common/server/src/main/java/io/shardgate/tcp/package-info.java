/**
 * ClickHouse's native protocol. {@link io.shardgate.tcp.TcpServer} gives each connection a thread, which reads its packets
 * and hands each query to the back end's {@link io.shardgate.tcp.TcpSession}.
 */
@NullMarked
package io.shardgate.tcp;

import org.jspecify.annotations.NullMarked;
