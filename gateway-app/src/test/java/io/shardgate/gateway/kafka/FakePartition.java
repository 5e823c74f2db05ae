package io.shardgate.gateway.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.client.FetchedRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;

/** A topic with one partition, and one group's commits in it. A null value stands for a record that compaction has removed. */
public final class FakePartition implements BrokerMetadata {
    static final TopicPartition PARTITION = new TopicPartition("events", 0);

    public final List<String> values = new ArrayList<>();
    public final List<OffsetAndMetadata> commits = new ArrayList<>();
    public long firstOffset;

    public void produce(String... more) {
        values.addAll(List.of(more));
    }

    List<ConsumerRecord<byte[], byte[]>> fetch(long from) {
        return LongStream.range(from, values.size())
                .filter(offset -> values.get((int) offset) != null)
                .mapToObj(offset -> new ConsumerRecord<byte[], byte[]>(
                        PARTITION.topic(),
                        0,
                        offset,
                        null,
                        values.get((int) offset).getBytes(UTF_8)))
                .toList();
    }

    public OffsetAndMetadata lastCommit() {
        return commits.get(commits.size() - 1);
    }

    @Override
    public TopicDescription describe(String topic) {
        return new TopicDescription(
                topic, false, List.of(new TopicPartitionInfo(0, null, List.of(), List.of())), Set.of(), new Uuid(1, 2));
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> commitsOf(String group) {
        return commits.isEmpty() ? Map.of() : Map.of(PARTITION, lastCommit());
    }

    @Override
    public Optional<Set<TopicPartition>> assignedIn(String group) {
        return Optional.of(Set.of(PARTITION));
    }

    @Override
    public ListOffsetsResultInfo offsetOf(TopicPartition partition, OffsetSpec which) {
        return new ListOffsetsResultInfo(
                which instanceof OffsetSpec.LatestSpec ? values.size() : firstOffset, -1, Optional.empty());
    }

    @Override
    public Optional<FetchedRecord> recordAt(TopicPartition partition, long offset) {
        return fetch(offset).stream().findFirst().map(record -> new FetchedRecord(partition, record));
    }

    @Override
    public Map<TopicPartition, ListOffsetsResultInfo> readableEnds(
            String topic, Collection<TopicPartition> partitions) {
        return Map.of(PARTITION, offsetOf(PARTITION, OffsetSpec.latest()));
    }
}
