package io.shardgate.e2e.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What ClickHouse gave for an expression is its value in a query, in a default and in a sharding key. */
class HashVectorsTest {
    private static final Pattern OF_ONE_STRING = Pattern.compile("(\\w+)\\(('[^']*')\\)");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private record Vector(String expression, String type, String value) {
        String function() {
            return expression.substring(0, expression.indexOf('('));
        }

        String argument() {
            return expression.substring(expression.indexOf('(') + 1, expression.length() - 1);
        }

        /** With equal weights. A signed key counts as the unsigned number with its bits. */
        int shard() {
            BigInteger key = new BigInteger(value).mod(BigInteger.TWO.pow(type.endsWith("32") ? 32 : 64));
            return 1 + key.mod(BigInteger.valueOf(TestCluster.SHARDS)).intValue();
        }
    }

    @Test
    void everyVectorHoldsInAQueryAndInADefault() throws IOException {
        List<Vector> vectors = vectors();
        List<String> values = vectors.stream().map(Vector::value).toList();
        Producer gateway = cluster.gateway();
        gateway.run(IntStream.range(0, vectors.size())
                .mapToObj(i -> "c%d %s DEFAULT %s"
                        .formatted(i, vectors.get(i).type(), vectors.get(i).expression()))
                .collect(joining(", ", "CREATE TABLE t (k UInt8, ", ") ENGINE = ReplicatedMergeTree ORDER BY k")));
        gateway.run("INSERT INTO t (k) VALUES (1)");

        assertThat(gateway.run("SELECT * FROM t").split("\t", -1))
                .containsExactlyElementsOf(
                        Stream.concat(Stream.of("1"), values.stream()).toList());
        assertThat(gateway.run(vectors.stream().map(Vector::expression).collect(joining(", ", "SELECT ", " FROM t")))
                        .split("\t", -1))
                .containsExactlyElementsOf(values);
    }

    @Test
    void aHashOfAStringColumnPicksTheShardAndIsTheSameThere() throws IOException {
        Map<String, List<Vector>> byFunction = vectors().stream()
                .filter(vector -> OF_ONE_STRING.matcher(vector.expression()).matches()
                        && vector.type().contains("Int"))
                .collect(groupingBy(Vector::function));
        Producer gateway = cluster.gateway().inForeground();
        gateway.run("CREATE TABLE local (f String, n UInt16, s String) ENGINE = ReplicatedMergeTree ORDER BY f");

        assertThat(byFunction).hasSizeGreaterThan(10).allSatisfy((function, vectors) -> {
            gateway.run("CREATE TABLE by_%1$s AS local ENGINE = Distributed(my_cluster, {db}, local, %1$s(s))"
                    .formatted(function));
            gateway.run(IntStream.range(0, vectors.size())
                    .mapToObj(n -> "('%s', %d, %s)"
                            .formatted(function, n, vectors.get(n).argument()))
                    .collect(joining(", ", "INSERT INTO by_" + function + " VALUES ", "")));

            assertThat(gateway.run("SELECT %1$s(s), _shard_num FROM by_%1$s WHERE f = '%1$s' ORDER BY n"
                                    .formatted(function))
                            .lines())
                    .containsExactlyElementsOf(vectors.stream()
                            .map(vector -> vector.value() + "\t" + vector.shard())
                            .toList());
        });
    }

    private static List<Vector> vectors() throws IOException {
        return Files.readAllLines(Path.of("..", "conformance", "hash-vectors.tsv")).stream()
                .skip(1)
                .map(line -> line.split("\t", -1))
                .map(cells -> new Vector(cells[0], cells[1], cells[2]))
                .toList();
    }
}
