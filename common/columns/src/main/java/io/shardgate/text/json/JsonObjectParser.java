package io.shardgate.text.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.ValueParser;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import java.util.function.Function;

/** Parses a value of the type JSON, which must be one well-formed object. {@link JsonNormalizer} says what is stored. */
public final class JsonObjectParser implements ValueParser {
    /** A longer value gets buffers of its own, so that no thread keeps large ones. */
    private static final int SHORT_VALUE_BYTES = 32 << 10;

    private static final ThreadLocal<JsonNormalizer> NORMALIZERS = ThreadLocal.withInitial(JsonNormalizer::new);

    private final JsonNormalizer.Rules rules;

    /** @param codecs gives the codec for each type of a typed path */
    public JsonObjectParser(JsonType type, Settings settings, int maxDepth, Function<DataType, ScalarCodec> codecs) {
        rules = new JsonNormalizer.Rules(
                DeclaredPaths.of(type, codecs),
                maxDepth,
                settings.get(FormatSettings.JSON_SKIP_DUPLICATED_PATHS),
                !settings.get(FormatSettings.JSON_THROW_ON_BAD_ESCAPE));
    }

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        JsonNormalizer normalizer = to - from > SHORT_VALUE_BYTES ? new JsonNormalizer() : NORMALIZERS.get();
        normalizer.normalize(text, from, to, rules, (BytesColumn) into);
    }
}
