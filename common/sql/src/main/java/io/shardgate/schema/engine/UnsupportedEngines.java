package io.shardgate.schema.engine;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.StorageDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Words the refusal of an engine that Shardgate lacks, with what to use in its place. */
final class UnsupportedEngines {
    private static final String SUPPORTED = "Use MergeTree, ReplacingMergeTree, SummingMergeTree, AggregatingMergeTree,"
            + " CollapsingMergeTree or VersionedCollapsingMergeTree (each also Replicated…), Memory, Log, Null or"
            + " Distributed";
    private static final String SOURCE = "shardgate.kafka.sources[0].";

    /** The settings that the Kafka engine's first arguments stand for. */
    private static final List<String> KAFKA_ARGUMENTS =
            List.of("kafka_broker_list", "kafka_topic_list", "kafka_group_name", "kafka_format");

    private UnsupportedEngines() {}

    static ShardgateException refusal(StorageDefinition storage) {
        String engine = storage.engine();
        ErrorCode code = engine.endsWith("MergeTree") ? ErrorCode.NOT_IMPLEMENTED : ErrorCode.UNKNOWN_STORAGE;
        return code.exception("The engine " + engine + " is not supported. " + alternative(storage));
    }

    private static String alternative(StorageDefinition storage) {
        String engine = storage.engine();
        if (engine.matches("Shared.*MergeTree")) {
            return "Use " + engine.replaceFirst("Shared", "Replicated");
        }
        return switch (engine) {
            case "Kafka" -> kafkaProperties(storage);
            case "Merge" -> "Read the tables with UNION ALL, which CREATE VIEW can give a name";
            case "Buffer" -> "Insert into its destination table: the gateways already gather small inserts";
            case "CoalescingMergeTree", "ReplicatedCoalescingMergeTree" ->
                "Use AggregatingMergeTree with columns of the type SimpleAggregateFunction(anyLast, Nullable(T))";
            case "Set", "Join", "Dictionary" -> "Keep the rows in a MergeTree table, and read it with IN or JOIN";
            case "EmbeddedRocksDB", "KeeperMap" -> "Use ReplacingMergeTree, and read it with FINAL";
            case "File", "URL", "S3", "S3Queue" -> "Load the files into a MergeTree table with ./shardgate load";
            default -> SUPPORTED;
        };
    }

    /** Only the settings of {@link #KAFKA_ARGUMENTS} are repeated, because others may hold a password. */
    private static String kafkaProperties(StorageDefinition storage) {
        Map<String, String> settings = new HashMap<>(storage.settings());
        for (int i = 0; i < Math.min(KAFKA_ARGUMENTS.size(), storage.arguments().size()); i++) {
            if (storage.arguments().get(i) instanceof Expression.StringLiteral text) {
                settings.putIfAbsent(KAFKA_ARGUMENTS.get(i), text.value());
            }
        }
        return "The gateways read Kafka themselves. Create this table with ENGINE = Null, which keeps its views"
                + " working, and give the gateways these properties: "
                + String.join(
                        " ",
                        "spring.kafka.bootstrap-servers=" + settings.getOrDefault("kafka_broker_list", "HOST:PORT"),
                        SOURCE + "topics=" + settings.getOrDefault("kafka_topic_list", "TOPICS"),
                        SOURCE + "group=" + settings.getOrDefault("kafka_group_name", "GROUP"),
                        SOURCE + "format=" + settings.getOrDefault("kafka_format", "JSONEachRow"),
                        SOURCE + "table=DATABASE.TABLE");
    }
}
