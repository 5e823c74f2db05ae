package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The expected texts are ClickHouse 26.7's, less JSON's statistics. */
class OutputTest {
    private final Block block = FormatFixture.of("Values", "n UInt64", "s Nullable(String)", "a Array(Date)")
            .block("(1,'a/\"\\t',['2025-03-04']),(20,NULL,[])".getBytes(UTF_8));

    @Test
    void lineFormats() {
        assertThat(text("TSVWithNames")).isEqualTo("n\ts\ta\n1\ta/\"\\t\t['2025-03-04']\n20\t\\N\t[]\n");
        assertThat(text("TSKV")).startsWith("n=1\ts=a/\"\\t\ta=['2025-03-04']\nn=20\ts=\\N");
        assertThat(text("CSV")).isEqualTo("1,\"a/\"\"\t\",\"['2025-03-04']\"\n20,\\N,\"[]\"\n");
        assertThat(text("JSONEachRow")).startsWith("{\"n\":1,\"s\":\"a\\/\\\"\\t\",\"a\":[\"2025-03-04\"]}\n{");
        assertThat(text("JSONCompactEachRow")).endsWith("]\n[20, null, []]\n");
        assertThat(text("Null")).isEmpty();
    }

    @Test
    void aJsonDocumentDescribesAndCountsItsRows() {
        Settings quoting = StatementSettings.DEFAULTS.with(Map.of("output_format_json_quote_64bit_integers", "1"));
        JsonNode document = JsonMapper.shared().readTree(FormatFixture.write(OutputFormat.JSON, block, quoting));
        assertThat(document.at("/meta/1/type").asString()).isEqualTo("Nullable(String)");
        assertThat(document.at("/data/1")).hasToString("{\"n\":\"20\",\"s\":null,\"a\":[]}");
        assertThat(document.at("/rows").asInt()).isEqualTo(2);
    }

    @Test
    void aTableIsAlignedAndShowsControlCharacters() {
        assertThat(text("PrettyCompact")).isEqualTo("""
                   ┌──n─┬─s────┬─a──────────────┐
                1. │  1 │ a/"␉ │ ['2025-03-04'] │
                2. │ 20 │ ᴺᵁᴸᴸ │ []             │
                   └────┴──────┴────────────────┘
                """);
    }

    @Test
    void anUnknownFormatListsTheKnownOnes() {
        assertThatThrownBy(() -> OutputFormat.named("XML")).hasMessageContainingAll("'XML'", "JSONEachRow");
        assertThat(InputFormat.ofMediaType("Text/CSV; charset=utf-16")).contains(InputFormat.CSV);
    }

    private String text(String format) {
        return new String(FormatFixture.write(format, block), UTF_8);
    }
}
