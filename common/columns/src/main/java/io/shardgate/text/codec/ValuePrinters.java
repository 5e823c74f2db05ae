package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.text.ValuePrinter;
import io.shardgate.type.DataType;

/** Wrappers around a {@link ValuePrinter} that several text formats need. */
public final class ValuePrinters {
    private ValuePrinters() {}

    /** Surrounds each value with double quotes. The printer must already escape its output. */
    public static ValuePrinter inQuotes(ValuePrinter printer) {
        return (column, row, into) -> {
            printer.print(column, row, into.append('"'));
            into.append('"');
        };
    }

    /** Extends the printer of a base type to print NULLs too, if {@code type} is Nullable. */
    public static ValuePrinter orNull(DataType type, ValuePrinter base, String nullText) {
        return type.isNullable() ? TextCodecs.orNull(base, nullText.getBytes(UTF_8)) : base;
    }
}
