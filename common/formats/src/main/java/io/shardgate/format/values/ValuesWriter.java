package io.shardgate.format.values;

import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.RowByRowWriter;
import io.shardgate.format.RowByRowWriter.Punctuation;
import io.shardgate.text.codec.TextCodecs;

/** Creates the writer of Values, which prints each row as SQL literals in parentheses. */
public final class ValuesWriter {
    private ValuesWriter() {}

    public static BlockWriter of(FormatOutput output) {
        return new RowByRowWriter(
                        output,
                        type -> TextCodecs.literalPrinter(type, output.settings()),
                        new Punctuation("(", ",", ")"))
                .withBetweenRows(",");
    }
}
