/** Records which batch owns each block ID, in a log that gateways may share and in each gateway's own index of it. */
@NullMarked
package io.shardgate.gateway.clickhouse.dedup.claims;

import org.jspecify.annotations.NullMarked;
