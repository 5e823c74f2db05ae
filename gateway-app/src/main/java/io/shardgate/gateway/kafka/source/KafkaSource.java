package io.shardgate.gateway.kafka.source;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.RecordReader;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.Setting;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of one Kafka source: the topics that are read into one table, and how.
 *
 * @param epoch a number that the operator raises to read the topics again as new rows
 */
public record KafkaSource(
        List<String> topics,
        TableName table,
        InputFormat format,
        Settings settings,
        String group,
        @Nullable String deadLetterTopic,
        int epoch) {
    private static final Pattern TOPIC = Pattern.compile("[a-zA-Z0-9._-]{1,249}");

    /** These settings would skip rows without a trace, or have no meaning for rows that are identified by offsets. */
    private static final List<Setting<?>> REFUSED_SETTINGS = List.of(
            FormatSettings.ALLOW_ERRORS_NUM,
            FormatSettings.ALLOW_ERRORS_RATIO,
            InsertSettings.TOKEN,
            InsertSettings.SHARD_ID,
            InsertSettings.ASYNC,
            ReadOnlyMode.READONLY);

    public KafkaSource {
        topics = topics.stream().distinct().toList();
        if (topics.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("topics is missing");
        }
        topics.forEach(KafkaSource::checkTopic);
        if (deadLetterTopic != null) {
            checkTopic(deadLetterTopic);
            if (topics.contains(deadLetterTopic)) {
                throw ErrorCode.BAD_ARGUMENTS.exception("dead-letter-topic cannot be one of the topics that are read");
            }
        }
        if (epoch < 0) {
            throw ErrorCode.BAD_ARGUMENTS.exception("epoch must be 0 or more, not " + epoch);
        }
        for (Setting<?> setting : REFUSED_SETTINGS) {
            if (settings.isExplicit(setting)) {
                throw ErrorCode.BAD_ARGUMENTS.exception(setting.name() + " does not apply to Kafka records");
            }
        }
        RecordReader.checkRepeatable(format);
    }

    /**
     * Returns the partition's ID, under which the shards keep its mark until it forks. The hash is a stored format: if
     * it changed, the shards would store a topic twice.
     */
    public UUID idOf(Uuid topicId, int partition) {
        Hash128 hash = Hash128.of("kafka")
                .combine(group)
                .combine(new Hash128(topicId.getMostSignificantBits(), topicId.getLeastSignificantBits()))
                .combine(partition)
                .combine(epoch);
        return new UUID(hash.high(), hash.low());
    }

    /** Returns the local table that gets this source's rows, unless the schema has none. */
    public Optional<LocalTable> storageIn(Schema schema) {
        return schema.findLocal(
                schema.localNameOf(schema.tables().get(table) instanceof ViewWithTarget view ? view.target() : table));
    }

    /** Returns the columns of the table that this source's records may give. */
    public List<String> columnsOf(Table target) {
        return target.columns().implicitColumnList(format.namesColumns(settings));
    }

    private static void checkTopic(String name) {
        if (!TOPIC.matcher(name).matches()) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "'" + name + "' is no topic's name, which has only letters, digits, '.', '_' and '-'");
        }
    }
}
