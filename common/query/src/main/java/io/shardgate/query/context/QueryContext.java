package io.shardgate.query.context;

import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.function.Function;

/**
 * What one query sees.
 *
 * @param tables is given names with the database filled in, and throws UNKNOWN_TABLE for those that it lacks
 */
public record QueryContext(String database, Settings settings, Instant now, Function<TableName, Relation> tables) {}
