package io.shardgate.gateway.clickhouse.standin;

import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.sql.ast.TableName;

/**
 * A table as the gateway takes it to be, where servers may differ.
 *
 * @param createdAt the schema version at which the name appeared
 */
public record KnownTable(TableName name, long createdAt, ServerTable.Declaration declaration) {}
