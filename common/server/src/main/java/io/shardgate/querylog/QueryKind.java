package io.shardgate.querylog;

import java.util.Locale;
import java.util.stream.Stream;

/** What a statement does, in the words of ClickHouse's column {@code query_kind}. */
public enum QueryKind {
    NONE("", false),
    SELECT("Select", false),
    INSERT("Insert", false),
    SHOW("Show", false),
    DESCRIBE("Describe", false),
    EXISTS("Exists", false),
    SET("Set", false),
    USE("Use", false),
    CREATE("Create", true),
    DROP("Drop", true),
    UNDROP("Undrop", true),
    RENAME("Rename", true),
    ALTER("Alter", true),
    DELETE("Delete", true),
    UPDATE("Update", true),
    OPTIMIZE("Optimize", true),
    GRANT("Grant", true),
    REVOKE("Revoke", true),
    BACKUP("Backup", true),
    RESTORE("Restore", true),
    SYSTEM("System", true),
    KILL("KillQuery", true);

    private final String label;
    private final boolean isAudited;

    QueryKind(String label, boolean isAudited) {
        this.label = label;
        this.isAudited = isAudited;
    }

    /** As in ClickHouse, the first word decides, and TRUNCATE and DETACH count as a DROP. */
    static QueryKind ofFirstWord(String word) {
        String keyword = word.toUpperCase(Locale.ROOT);
        return switch (keyword) {
            case "WITH", "FROM", "EXPLAIN" -> SELECT;
            case "DESC" -> DESCRIBE;
            case "ATTACH", "REPLACE" -> CREATE;
            case "TRUNCATE", "DETACH" -> DROP;
            case "EXCHANGE" -> RENAME;
            default ->
                Stream.of(values())
                        .filter(kind -> kind.name().equals(keyword))
                        .findFirst()
                        .orElse(NONE);
        };
    }

    public String label() {
        return label;
    }

    /** Whether it also goes to the ordinary log. */
    boolean isAudited() {
        return isAudited;
    }
}
