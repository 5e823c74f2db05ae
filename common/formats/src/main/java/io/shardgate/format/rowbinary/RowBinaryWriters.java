package io.shardgate.format.rowbinary;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.RowByRowWriter;
import io.shardgate.format.RowByRowWriter.Punctuation;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.TextBuffer;
import java.io.IOException;
import java.io.OutputStream;

/** Writes RowBinary and its variants. */
public final class RowBinaryWriters {
    private RowBinaryWriters() {}

    public static BlockWriter rowBinary(FormatOutput output, HeaderKind header) {
        BinaryTypeSupport.checkWritable(output, FormatSettings.BINARY_WRITE_JSON_AS_STRING);
        if (header != HeaderKind.NONE) {
            BinaryPrimitives.writeVarUInt(output.fields().size(), output.buffer());
        }
        header.linesFor(output.fields())
                .forEach(line -> line.forEach(name -> BinaryPrimitives.writeName(name, output.buffer())));
        return new RowByRowWriter(output, BinaryValueCodec::forWriting, new Punctuation("", "", ""));
    }

    /**
     * Writes rows as RowBinaryWithDefaults. Omitted values stay omitted, so the server that receives the rows fills in
     * its own defaults. JSON is written as a string, which that server must be told.
     */
    public static void writeWithDefaults(InputBlock input, OutputStream stream) throws IOException {
        Block block = input.block();
        FormatOutput output = new FormatOutput(block.fields(), StatementSettings.DEFAULTS, new TextBuffer(), stream);
        BinaryValueCodec[] codecs = block.fields().stream()
                .map(field -> BinaryValueCodec.forWriting(field.type()))
                .toArray(BinaryValueCodec[]::new);
        for (int row = 0; row < block.rows(); row++) {
            for (int i = 0; i < codecs.length; i++) {
                if (input.omitted().get(i).get(row)) {
                    output.buffer().append(1);
                } else {
                    codecs[i].print(block.column(i), row, output.buffer().append(0));
                }
            }
            output.flushIfFull();
        }
        output.flush();
    }
}
