package io.shardgate.gateway.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;

/** Copies unreadable records to their source's dead-letter topic. */
public final class DeadLetters implements AutoCloseable {
    private static final int MAX_REASON_CHARS = 2000;

    /** A record that the source's topic took must not be too large for the client. */
    private static final Map<String, Object> DEFAULTS =
            Map.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 32 << 20, ProducerConfig.MAX_BLOCK_MS_CONFIG, 5000);

    private final DefaultKafkaProducerFactory<byte[], byte[]> producers;
    private final KafkaTemplate<byte[], byte[]> template;

    public DeadLetters(ProducerFactory<?, ?> configured) {
        Map<String, Object> properties = new HashMap<>(DEFAULTS);
        properties.putAll(configured.getConfigurationProperties());
        properties.put(ProducerConfig.ACKS_CONFIG, "all");
        producers = new DefaultKafkaProducerFactory<>(properties, ByteArraySerializer::new, ByteArraySerializer::new);
        template = new KafkaTemplate<>(producers);
        template.setProducerListener(null);
    }

    /** Returns once the topic has them all, and throws otherwise. Either way it tells which have arrived. */
    void send(KafkaSource source, List<Rejection> rejections, Consumer<Rejection> arrived) {
        String topic = source.deadLetterTopic();
        Map<Rejection, CompletableFuture<?>> sends = new LinkedHashMap<>();
        for (Rejection rejection : rejections) {
            if (topic == null) {
                throw rejection
                        .reason()
                        .withMessage(rejection + ". Give the source a dead-letter-topic, or alter the table");
            }
            CompletableFuture<?> send = start(letterOf(rejection, topic, source));
            sends.put(rejection, send);
            if (send.isCompletedExceptionally()) {
                break;
            }
        }
        ShardgateException firstFailure = null;
        for (Map.Entry<Rejection, CompletableFuture<?>> send : sends.entrySet()) {
            try {
                send.getValue().join();
                arrived.accept(send.getKey());
            } catch (CompletionException failure) {
                String cause =
                        NestedExceptionUtils.getMostSpecificCause(failure).getMessage();
                firstFailure = requireNonNullElse(
                        firstFailure,
                        ErrorCode.NETWORK_ERROR.exception(
                                send.getKey() + ", and the dead-letter topic " + topic + " did not take it: " + cause,
                                failure));
            }
        }
        if (firstFailure != null) {
            throw firstFailure;
        }
    }

    @Override
    public void close() {
        producers.destroy();
    }

    private CompletableFuture<?> start(ProducerRecord<byte[], byte[]> letter) {
        try {
            return template.send(letter);
        } catch (RuntimeException unsent) {
            return CompletableFuture.failedFuture(unsent);
        }
    }

    /** It gets a new timestamp, or retention might remove it at once. */
    private static ProducerRecord<byte[], byte[]> letterOf(Rejection rejection, String topic, KafkaSource source) {
        HeldRecord record = rejection.record();
        ProducerRecord<byte[], byte[]> letter =
                new ProducerRecord<>(topic, null, record.key(), record.value(), record.headers());
        String reason = rejection.reason().message();
        BiConsumer<String, Object> header = (name, value) ->
                letter.headers().add("shardgate-" + name, value.toString().getBytes(UTF_8));
        header.accept("topic", record.topic());
        header.accept("partition", record.partition());
        header.accept("offset", record.offset());
        header.accept("timestamp", record.timestamp());
        header.accept("table", source.table());
        header.accept("error", rejection.reason().code());
        header.accept("reason", reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS)));
        return letter;
    }
}
