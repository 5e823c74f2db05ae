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
public record ReaderInput(
        InputStream stream,
        List<Field> fields,
        int retiredFields,
        Settings settings,
        InputContext context,
        FileAccess files) {
    public ReaderInput(InputStream stream, List<Field> fields, Settings settings, InputContext context) {
        this(stream, fields, 0, settings, context, FileAccess.IN_MEMORY);
    }

    /**
     * The position of the first <i>retired</i> field. The last fields may be ones that the table no longer has, which
     * are read only to recognise a retry. They count as skipped, and no value of theirs is an error.
     */
    public int firstRetired() {
        return fields.size() - retiredFields;
    }

    public int maxNesting() {
        return context.limits().nesting();
    }

    /** The parser of a type's text under this request's settings and limits. */
    public ValueParser parser(DataType type) {
        return TextCodecs.parser(type, settings, maxNesting());
    }
}
