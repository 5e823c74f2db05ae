package io.shardgate.format.parquet;

import io.shardgate.block.Block;
import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.rowbinary.BinaryTypeSupport;
import io.shardgate.parquet.ParquetWriter;
import java.io.IOException;

/** Writes a result as one Parquet file. */
public final class ParquetResultWriter implements BlockWriter {
    private final ParquetWriter file;

    public ParquetResultWriter(FormatOutput output) {
        output.fields().forEach(BinaryTypeSupport::checkHasNoStates);
        file = ParquetWriter.forResult(output.fields(), output.settings(), output.stream());
    }

    @Override
    public void write(Block block) throws IOException {
        file.append(block);
    }

    @Override
    public void finish() throws IOException {
        file.finish();
    }
}
