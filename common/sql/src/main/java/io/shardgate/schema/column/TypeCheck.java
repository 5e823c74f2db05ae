package io.shardgate.schema.column;

import java.util.SortedMap;
import java.util.UUID;

/**
 * A change of type whose stored values are being checked. While it is in the schema, no value may be stored that the new
 * type does not hold, so a check that has passed stays true. The component names are a stored format.
 *
 * @param owner the data folder of the process that runs the ALTER. If that process dies, any other removes the check.
 * @param since the schema version that began the check
 * @param types the new type of each column, by the column's ID
 */
public record TypeCheck(UUID owner, long since, SortedMap<Integer, String> types) {}
