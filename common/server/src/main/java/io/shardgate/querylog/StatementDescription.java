package io.shardgate.querylog;

import io.shardgate.settings.LogSettings;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Map;

/** A statement as others may see it, without its secrets and rows. It is part of the stored format. */
public record StatementDescription(
        String text, QueryKind kind, String database, List<TableName> tables, Map<String, String> settings) {
    public String logComment() {
        return settings.getOrDefault(LogSettings.COMMENT.name(), "");
    }

    /** The table that it is about. That of an insert comes before those which the insert reads. */
    public TableName firstTable() {
        return tables.isEmpty() ? new TableName("", "") : tables.get(0);
    }
}
