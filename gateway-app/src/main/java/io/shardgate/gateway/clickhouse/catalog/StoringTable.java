package io.shardgate.gateway.clickhouse.catalog;

import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.TableName;
import java.util.UUID;

/**
 * A MergeTree table on one server that stores rows of an insert, with the window in which it recognises a resend.
 *
 * @param zooKeeperPath empty unless it is Replicated
 * @param windowBlocks how many block IDs it remembers. An insert takes one for each partition.
 * @param windowSeconds how long it remembers one, or {@link Long#MAX_VALUE} if it is not Replicated
 */
public record StoringTable(
        TableName name,
        UUID uuid,
        String engine,
        boolean isReplicated,
        String zooKeeperPath,
        boolean isPartitioned,
        long windowBlocks,
        long windowSeconds) {

    static StoringTable of(ServerTable table) {
        String key = table.declaration().partitionKey();
        return new StoringTable(
                table.name(),
                table.uuid(),
                table.engine(),
                table.replicates(),
                table.zooKeeperPath(),
                !key.isEmpty() && !key.equals("tuple()"),
                numberOf(table, windowSetting(table.replicates())),
                table.replicates() ? numberOf(table, TableSettings.REPLICATED_WINDOW_SECONDS.name()) : Long.MAX_VALUE);
    }

    /** The name of the setting that gives {@link #windowBlocks}. */
    public String windowSetting() {
        return windowSetting(isReplicated);
    }

    private static String windowSetting(boolean isReplicated) {
        return (isReplicated ? TableSettings.REPLICATED_WINDOW : TableSettings.NON_REPLICATED_WINDOW).name();
    }

    /** A setting that is missing or not a plain number counts as 0, which gets the table refused. */
    private static long numberOf(ServerTable table, String setting) {
        String text = table.effectiveSettings().getOrDefault(setting, "");
        return !text.matches("\\d+") ? 0 : text.length() > 18 ? Long.MAX_VALUE : Long.parseLong(text);
    }
}
