package io.shardgate.query.context;

import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.function.Function;

/**
 * The environment of one query: its default database, its settings, its time and the tables that it can read.
 *
 * @param tables looks up a name whose database is filled in, and throws UNKNOWN_TABLE if there is no such table
 */
public record QueryContext(String database, Settings settings, Instant now, Function<TableName, Relation> tables) {}
