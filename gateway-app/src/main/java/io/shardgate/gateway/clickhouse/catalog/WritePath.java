package io.shardgate.gateway.clickhouse.catalog;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Where an insert into one local table stores rows on one server: in the table, and in its views' targets at any depth.
 *
 * @param stores the table itself unless it is a Null table, and then the targets
 * @param refusal why a resend of such an insert could be stored twice, if it could
 */
public record WritePath(ServerTable table, List<StoringTable> stores, Optional<ShardgateException> refusal) {
    /** The partitions that one block may touch by default. A smaller window could not hold the IDs of one insert. */
    private static final int USUAL_PARTITIONS = 100;

    static WritePath of(ServerTable table, ServerCatalog server) {
        Walk walk = new Walk(server);
        if (!server.hasTokens()) {
            walk.reasons.add("ClickHouse " + server.version()
                    + " has no insert_deduplication_token. Upgrade it to 22.2 or later");
        }
        walk.visit(table, table.name().toString());
        return new WritePath(
                table,
                List.copyOf(walk.stores.values()),
                walk.reasons.isEmpty()
                        ? Optional.empty()
                        : Optional.of(ErrorCode.SUPPORT_IS_DISABLED.exception("Rows for " + table.name()
                                + " cannot be stored exactly once. " + String.join(". ", walk.reasons))));
    }

    /** Whether every replica recognises an insert that one of them has taken. */
    public boolean isReplicated() {
        return stores.stream().allMatch(StoringTable::isReplicated);
    }

    /** The most partitions that one insert can touch without pushing its own IDs out of a window. */
    public long maxPartitions() {
        return stores.stream()
                .filter(StoringTable::isPartitioned)
                .mapToLong(StoringTable::windowBlocks)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Follows the views, and collects every reason for a refusal, so that one message gives all that must change. */
    private static final class Walk {
        private final ServerCatalog server;
        private final Set<TableName> visited = new HashSet<>();
        private final Map<TableName, StoringTable> stores = new LinkedHashMap<>();
        private final Set<String> reasons = new LinkedHashSet<>();

        Walk(ServerCatalog server) {
            this.server = server;
        }

        void visit(ServerTable table, String subject) {
            if (!visited.add(table.name())) {
                return;
            }
            if (table.engine().endsWith("MergeTree")) {
                StoringTable store = StoringTable.of(table);
                stores.put(table.name(), store);
                checkWindow(store, subject);
            } else if (!table.engine().equals("Null")) {
                reasons.add(subject + " has the engine " + table.engine() + ", which does not recognise a resend. "
                        + insteadOf(table));
            }
            followViewsOf(table);
        }

        private void followViewsOf(ServerTable table) {
            for (TableName name : table.views()) {
                server.table(name)
                        .ifPresentOrElse(
                                this::follow,
                                () -> reasons.add("The delivery account cannot see the view " + name
                                        + ". Grant it SELECT on the view and its target"));
            }
        }

        private void follow(ServerTable view) {
            ServerTable.ViewOutput output = view.declaration().view();
            if (output == null) {
                if (!view.engine().equals("MaterializedView")) {
                    visit(view, view.name().toString());
                }
                return;
            }
            String subject = output.target() + ", the target of the view " + view.name() + ",";
            Optional<ServerTable> target = server.table(output.target());
            if (target.isEmpty()) {
                reasons.add(subject + " does not exist, or the delivery account has no SELECT on it");
                return;
            }
            volatilePartitionInput(view, output, target.get())
                    .ifPresent(column -> reasons.add(subject + " is partitioned by " + column
                            + ", which comes from the clock or by chance, so a resend could reach another partition."
                            + " Let the view select that value from its source"));
            visit(target.get(), subject);
            if (visited.add(view.name())) {
                followViewsOf(view);
            }
        }

        private void checkWindow(StoringTable store, String subject) {
            String alter = "Run on every server: ALTER TABLE " + SqlPrinter.print(store.name()) + " MODIFY SETTING ";
            String larger = alter + store.windowSetting() + " = 10000";
            if (store.windowBlocks() == 0) {
                reasons.add(subject + " has no dedup window. " + larger);
            } else if (store.windowSeconds() == 0) {
                reasons.add(subject + " has a dedup window of 0 seconds. " + alter
                        + TableSettings.REPLICATED_WINDOW_SECONDS.name() + " = 3600");
            } else if (store.isPartitioned() && store.windowBlocks() < USUAL_PARTITIONS) {
                reasons.add(subject + " has a dedup window of " + store.windowBlocks() + ", and one insert may need "
                        + USUAL_PARTITIONS + ", one for each partition. " + larger);
            }
        }

        private static String insteadOf(ServerTable table) {
            List<String> arguments = table.declaration().arguments();
            ServerTable.ViewOutput output = table.declaration().view();
            if (output != null) {
                return "Insert into " + output.target();
            }
            return switch (table.engine()) {
                case "Buffer" ->
                    "The gateway batches inserts itself, so write to the buffer's destination"
                            + (arguments.size() > 1 ? ", " + arguments.get(1) : "");
                case "Distributed" -> "Write to its local table";
                default -> "Use a MergeTree engine, or insert into ClickHouse directly";
            };
        }

        /** A column from which the target's partition follows, and which a resend would compute differently. */
        private static Optional<String> volatilePartitionInput(
                ServerTable view, ServerTable.ViewOutput output, ServerTable target) {
            Set<String> seen = new HashSet<>();
            Deque<String> open = new ArrayDeque<>(
                    SqlText.of(target.declaration().partitionKey()).names());
            while (!open.isEmpty()) {
                String name = open.pop();
                ServerColumn column = target.column(name).orElse(null);
                if (column == null || !seen.add(name)) {
                    continue;
                }
                boolean isSelected = column.isInsertable() && view.column(name).isPresent();
                if (isSelected ? output.volatileColumns().contains(name) : column.isVolatile()) {
                    return Optional.of(name);
                }
                if (!isSelected) {
                    open.addAll(SqlText.of(column.expression()).names());
                }
            }
            return Optional.empty();
        }
    }
}
