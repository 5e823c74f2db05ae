package io.shardgate.query.prune;

import io.shardgate.column.Column;
import io.shardgate.parquet.ColumnBounds;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Optional;

/** What is known about a part's rows without reading them all. What is not known rules nothing out. */
public interface PartSummary {
    String partitionId();

    /** Returns the value of each element of the partition key, as a column of one row. */
    Optional<List<Column>> partitionValue();

    /** Returns the bounds of one of the table's columns, in the type that the column has now. */
    Optional<ColumnBounds> boundsOf(Field column);
}
