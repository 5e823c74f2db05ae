package io.shardgate.schema.alter;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.NestedArrayGroups;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.Collections;
import java.util.List;

/**
 * {@code MODIFY ORDER BY}. No part is sorted again, so the new key must be one that the stored rows are sorted by
 * already: it may lose its last expressions, and gain some over new columns, which have one value in all older rows.
 */
public final class SortKeyChange {
    private SortKeyChange() {}

    /** As in ClickHouse, the PRIMARY KEY stays what it was. */
    public static StorageDefinition apply(StorageDefinition storage, Alteration.ModifyOrderBy modify, TableName table) {
        List<Expression> primaryKey = storage.primaryKeyOrSortKey();
        if (primaryKey == null) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("Table " + table + " has no ORDER BY to modify");
        }
        if (Collections.indexOfSubList(modify.key(), primaryKey) != 0) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The ORDER BY of " + table + " must begin with its PRIMARY KEY ("
                    + primaryKey.stream().map(SqlPrinter::print).collect(joining(", ")) + ")");
        }
        return storage.withOrderBy(modify.key(), modify.descending())
                .withPrimaryKey(primaryKey.equals(modify.key()) ? null : primaryKey);
    }

    static void check(LocalTable before, LocalTable after) {
        StorageDefinition old = before.definition().storage();
        StorageDefinition now = after.definition().storage();
        List<Expression> oldKey = before.engine().sortKey(old);
        List<Expression> key = after.engine().sortKey(now);
        int kept = 0;
        for (int i = 0; i < key.size(); i++) {
            if (kept < oldKey.size()
                    && key.get(i).equals(oldKey.get(kept))
                    && now.descending().contains(i) == old.descending().contains(kept)) {
                kept++;
            } else {
                after.columns().compile(key.get(i)).inputs().forEach(column -> checkHasOneValue(column, before, after));
            }
        }
    }

    private static void checkHasOneValue(String column, LocalTable before, LocalTable after) {
        int position = after.columns().positionOf(column);
        Field field = after.columns().fields().get(position);
        String problem = null;
        if (field.id() <= before.columns().ids().originalNames().size()) {
            problem = "it is not new. Only columns that the same ALTER adds can join the key";
        } else if (after.columns().storedDefinitions().get(position).expression() != null) {
            problem = "it has a default. Give it that in a later ALTER";
        } else if (before.columns().fields().stream().anyMatch(other -> NestedArrayGroups.areSiblings(field, other))) {
            problem = "older rows give it the sizes of its Nested column";
        }
        if (problem != null) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The stored rows of " + after.name() + " are not sorted by column "
                    + column + " in that place, because " + problem);
        }
    }
}
