package io.shardgate.insert;

import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.Field;
import java.util.List;

/** The columns that an insert takes, and all those of its table. */
public record InsertColumns(List<Field> fields, TableColumns table) {}
