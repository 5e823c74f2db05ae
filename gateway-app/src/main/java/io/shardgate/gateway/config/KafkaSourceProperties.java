package io.shardgate.gateway.config;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.schema.Schema;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code shardgate.kafka}. A misspelt name is refused, because it could leave a source without its
 * dead-letter topic or its epoch.
 */
@ConfigurationProperties(prefix = "shardgate.kafka", ignoreUnknownFields = false)
record KafkaSourceProperties(@DefaultValue List<Source> sources) {
    record Source(
            @DefaultValue List<String> topics,
            @DefaultValue("") String table,
            @DefaultValue("JSONEachRow") String format,
            @DefaultValue Map<String, String> settings,
            @DefaultValue("") String group,
            @DefaultValue("") String deadLetterTopic,
            @DefaultValue("0") int epoch) {
        KafkaSource checked(String cluster) {
            int dot = table.indexOf('.');
            TableName name = new TableName(table.substring(0, Math.max(0, dot)), table.substring(dot + 1))
                    .inDatabase(Schema.DEFAULT_DATABASE);
            if (name.table().isEmpty()) {
                throw ErrorCode.BAD_ARGUMENTS.exception("table is missing. Write it as database.table");
            }
            return new KafkaSource(
                    topics,
                    name,
                    InputFormat.named(format),
                    StatementSettings.DEFAULTS.with(settings),
                    group.isBlank() ? "shardgate." + cluster + "." + name : group,
                    deadLetterTopic.isEmpty() ? null : deadLetterTopic,
                    epoch);
        }
    }

    List<KafkaSource> checked(String cluster) {
        List<KafkaSource> checked = new ArrayList<>();
        for (Source source : sources) {
            try {
                checked.add(source.checked(cluster));
            } catch (ShardgateException refused) {
                throw refused.withMessage("shardgate.kafka.sources[" + checked.size() + "]: " + refused.message());
            }
        }
        return checked;
    }
}
