package io.shardgate.gateway.kafka.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.kafka.source.KafkaSource;
import java.util.ArrayList;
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
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;

/** Copies unreadable records to their source's dead-letter topic. If a record is too large, it copies what fits. */
public final class DeadLetterPublisher implements AutoCloseable {
    private static final int MAX_REASON_CHARS = 2000;

    private final DefaultKafkaProducerFactory<byte[], byte[]> producers;
    private final KafkaTemplate<byte[], byte[]> template;

    /** What a dead letter leaves out to fit the topic, in the order in which the choices are tried. */
    private enum Omission {
        NOTHING(""),
        VALUE("value"),
        EVERYTHING("value,key,headers");

        private final String header;

        Omission(String header) {
            this.header = header;
        }
    }

    public DeadLetterPublisher(ProducerFactory<?, ?> configured, KafkaMemoryLimits memory) {
        Map<String, Object> properties = new HashMap<>();
        // The record may have fitted its own topic only because it was compressed. Every client can read gzip.
        properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
        properties.put(ProducerConfig.BUFFER_MEMORY_CONFIG, memory.deadLetterBytes());
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, memory.deadLetterBytes());
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5000);
        properties.putAll(configured.getConfigurationProperties());
        properties.put(ProducerConfig.ACKS_CONFIG, "all");
        producers = new DefaultKafkaProducerFactory<>(properties, ByteArraySerializer::new, ByteArraySerializer::new);
        template = new KafkaTemplate<>(producers);
        template.setProducerListener(null);
    }

    /** Returns once the topic has all the records, and throws otherwise. In both cases it reports each that arrived. */
    public void send(KafkaSource source, List<RejectedRecord> rejections, Consumer<RejectedRecord> arrived) {
        List<RejectedRecord> unsent = rejections;
        for (Omission omission : Omission.values()) {
            unsent = send(source, unsent, omission, arrived);
        }
    }

    @Override
    public void close() {
        producers.destroy();
    }

    /** Sends the records, and returns those that were too large and are to be sent again with more left out. */
    private List<RejectedRecord> send(
            KafkaSource source, List<RejectedRecord> rejections, Omission omission, Consumer<RejectedRecord> arrived) {
        String topic = source.deadLetterTopic();
        Map<RejectedRecord, CompletableFuture<?>> sends = new LinkedHashMap<>();
        for (RejectedRecord rejection : rejections) {
            if (topic == null) {
                throw rejection
                        .reason()
                        .withMessage(rejection + ". Give the source a dead-letter-topic, or alter the table");
            }
            CompletableFuture<?> send = start(letterOf(rejection, topic, source, omission));
            sends.put(rejection, send);
            // Each further send would wait as long for a topic that is missing.
            if (send.isCompletedExceptionally() && !isWorthShortening(failureOf(send), omission)) {
                break;
            }
        }
        List<RejectedRecord> tooLarge = new ArrayList<>();
        ShardgateException firstFailure = null;
        for (Map.Entry<RejectedRecord, CompletableFuture<?>> send : sends.entrySet()) {
            Throwable failure = failureOf(send.getValue());
            if (failure == null) {
                arrived.accept(send.getKey());
            } else if (isWorthShortening(failure, omission)) {
                tooLarge.add(send.getKey());
            } else if (firstFailure == null) {
                firstFailure = ErrorCode.NETWORK_ERROR.exception(
                        send.getKey() + ", and the dead-letter topic " + topic + " did not take it: "
                                + failure.getMessage(),
                        failure);
            }
        }
        if (firstFailure != null) {
            throw firstFailure;
        }
        return tooLarge;
    }

    private CompletableFuture<?> start(ProducerRecord<byte[], byte[]> letter) {
        try {
            return template.send(letter);
        } catch (RuntimeException unsent) {
            return CompletableFuture.failedFuture(unsent);
        }
    }

    /** Waits for the send to end, and returns its failure or null. */
    private static @Nullable Throwable failureOf(CompletableFuture<?> send) {
        try {
            send.join();
            return null;
        } catch (CompletionException failure) {
            return NestedExceptionUtils.getMostSpecificCause(failure);
        }
    }

    private static boolean isWorthShortening(@Nullable Throwable failure, Omission tried) {
        return tried != Omission.EVERYTHING
                && (failure instanceof RecordTooLargeException || failure instanceof RecordBatchTooLargeException);
    }

    /**
     * Builds a dead letter. It gets a new timestamp, or retention might remove it at once. What is left out is empty
     * and not null, because a compacted topic would take a null value for a deletion, and refuse a null key.
     */
    private static ProducerRecord<byte[], byte[]> letterOf(
            RejectedRecord rejection, String topic, KafkaSource source, Omission omission) {
        FetchedRecord record = rejection.record();
        ProducerRecord<byte[], byte[]> letter = switch (omission) {
            case NOTHING -> new ProducerRecord<>(topic, null, record.key(), record.value(), record.headers());
            case VALUE -> new ProducerRecord<>(topic, null, record.key(), new byte[0], record.headers());
            case EVERYTHING -> new ProducerRecord<>(topic, new byte[0], new byte[0]);
        };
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
        if (omission != Omission.NOTHING) {
            header.accept("omitted", omission.header);
        }
        return letter;
    }
}
