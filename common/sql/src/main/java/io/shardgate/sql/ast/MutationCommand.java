package io.shardgate.sql.ast;

import io.shardgate.type.ArrayType;
import io.shardgate.type.Field;
import java.util.List;

/** An action of an ALTER TABLE that rewrites a table's stored rows, and leaves its definition as it is. */
public sealed interface MutationCommand {
    PartitionSelector partition();

    record Delete(PartitionSelector partition, Expression where) implements MutationCommand {}

    record Update(List<Assignment> assignments, PartitionSelector partition, Expression where)
            implements MutationCommand {}

    record Assignment(String column, Expression value) {}

    record ClearColumn(String column, boolean ifExists, PartitionSelector partition) implements MutationCommand {
        /** Whether it names this column, or the Nested group that the column is an array of. */
        public boolean names(Field field) {
            return field.name().equals(column)
                    || (field.type() instanceof ArrayType && field.name().startsWith(column + "."));
        }
    }

    record MaterializeColumn(String column, PartitionSelector partition) implements MutationCommand {}

    record MaterializeTtl(PartitionSelector partition) implements MutationCommand {}
}
