package io.shardgate.schema.history;

import io.shardgate.sql.ast.TableName;
import java.util.UUID;

/**
 * Says that a name has lately passed from one table to another, so that the two tries of one insert may reach both.
 *
 * @param atMillis the cluster's time of the handover. It is 0 until the schema is stored.
 */
public record NameHandover(TableName name, UUID from, UUID to, long atMillis) {}
