/**
 * The seam between the gateway and its shards, which are either Shardgate's own nodes or ClickHouse servers. The choice
 * is made once, here, and no other code asks what it was. A back end is a set of configuration classes, marked with
 * {@code ConditionalOnBackEnd}, that supply these beans:
 *
 * <ul>
 *   <li>The topology and the schema: a {@code ClusterView}, and a {@code ClusterSummary} for the REST API.
 *   <li>Sending a batch: a {@code ShardWriter} with its {@code HeldBatches}.
 *   <li>Kafka: a {@code RangeDelivery} and a {@code ForkRegistry}.
 *   <li>Reading: a {@code StatementRunner}.
 *   <li>The {@code Clock}, the data folder's owner, the health component {@code inserts}, and a {@code ZnodeStore} if
 *       there is a ZooKeeper.
 * </ul>
 */
@NullMarked
package io.shardgate.gateway.config.backend;

import org.jspecify.annotations.NullMarked;
