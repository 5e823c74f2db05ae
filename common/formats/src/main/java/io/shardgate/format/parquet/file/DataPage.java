package io.shardgate.format.parquet.file;

import java.io.IOException;

/** The decoders of one page. It has two levels for each slot, and a value for each slot that is not NULL or empty. */
record DataPage(int slots, RunDecoder repetitions, RunDecoder definitions, ValueCursor values) {
    int nextRepetition() throws IOException {
        return repetitions.next();
    }

    int nextDefinition() throws IOException {
        return definitions.next();
    }

    ValueCursor nextValue() throws IOException {
        values.advance();
        return values;
    }
}
