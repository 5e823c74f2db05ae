package io.shardgate.function.scalar.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.column.BytesColumn;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class JsonDocumentTest {
    private static final JsonMapper JACKSON = new JsonMapper();
    private static final List<String> SCALARS =
            List.of("0", "-17", "2.5", "true", "false", "null", "\"\"", "\"é/\"", "\"a\\n\\\"\\u0041\\ud83d\\ude00\"");
    private static final String NOISE = "{}[],:\"\\ tx-";

    @Test
    void itAcceptsAndPrintsWhatAnIndependentParserDoes() {
        Random random = new Random(1);
        BytesColumn texts = new BytesColumn(0);
        for (int row = 0; row < 5000; row++) {
            String valid = value(random, 4);
            texts.append(row % 2 == 0 ? valid : damaged(valid, random));
        }
        JsonDocument json = new JsonDocument();
        int refused = 0;
        for (int row = 0; row < texts.size(); row++) {
            String text = texts.getString(row);
            int root = json.root(texts, row);
            if (root == JsonDocument.MISSING) {
                // Unlike ClickHouse, Jackson takes half of a surrogate pair.
                assertThat(parsed(text) == null || (row % 2 == 1 && text.contains("ud")))
                        .as(text)
                        .isTrue();
                refused++;
            } else {
                assertThat(parsed(json.raw(root).toString()))
                        .as(text)
                        .isNotNull()
                        .isEqualTo(parsed(text));
            }
        }
        assertThat(refused).isBetween(1500, 2500);
    }

    private static String value(Random random, int depth) {
        int kind = depth == 0 ? 0 : random.nextInt(3);
        if (kind == 0) {
            return SCALARS.get(random.nextInt(SCALARS.size()));
        }
        List<String> children = IntStream.range(0, random.nextInt(4))
                .mapToObj(i -> (kind == 1 ? "" : "\"k" + i + "\" :") + value(random, depth - 1))
                .toList();
        String inside = String.join(random.nextBoolean() ? "," : " ,\n", children);
        return kind == 1 ? "[" + inside + "]" : "{ " + inside + "}";
    }

    private static String damaged(String text, Random random) {
        int at = random.nextInt(text.length());
        return text.substring(0, at)
                + NOISE.charAt(random.nextInt(NOISE.length()))
                + text.substring(at + random.nextInt(2));
    }

    private static JsonNode parsed(String text) {
        try {
            return text.isBlank() ? null : JACKSON.readTree(text);
        } catch (JacksonException notJson) {
            return null;
        }
    }
}
