package io.shardgate.format;

import io.shardgate.settings.Settings;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.io.InputStream;
import java.util.List;

/**
 * What a {@link RowReader} is opened on: the stream of an insert's data, the columns to fill, and the request's
 * settings and context.
 */
public record ReaderInput(InputStream stream, List<Field> fields, Settings settings, InputContext context) {
    public int maxNesting() {
        return context.limits().nesting();
    }

    /** The parser of a type's text under this request's settings and limits. */
    public ValueParser parser(DataType type) {
        return TextCodecs.parser(type, settings, maxNesting());
    }
}
