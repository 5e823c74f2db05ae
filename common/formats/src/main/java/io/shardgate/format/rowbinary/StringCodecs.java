package io.shardgate.format.rowbinary;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;

/** The RowBinary and Native codecs of the types that are written as a length and that many bytes. */
final class StringCodecs {
    private StringCodecs() {}

    private abstract static class LengthPrefixed implements BinaryValueCodec {
        @Override
        public final void skip(InputBuffer input) {
            BinaryPrimitives.take(input, BinaryPrimitives.readLength(input));
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            BytesColumn strings = (BytesColumn) column;
            BinaryPrimitives.writeVarUInt(strings.length(row), into);
            into.append(strings.bytes(), strings.start(row), strings.end(row));
        }
    }

    static final class Strings extends LengthPrefixed {
        private static final int MAX_LENGTH_BYTES = 5;

        @Override
        public void read(InputBuffer input, Column into) {
            int length = BinaryPrimitives.readLength(input);
            int start = BinaryPrimitives.take(input, length);
            ((BytesColumn) into).append(input.bytes, start, start + length);
        }

        @Override
        public int end(byte[] buffer, int start) {
            if (buffer[start] >= 0) {
                return start + 1 + buffer[start];
            }
            return buffer[start + 1] < 0 ? UNKNOWN_END : start + 2 + (buffer[start + 1] << 7 | (buffer[start] & 0x7F));
        }

        @Override
        public void readEach(InputBuffer input, int[] starts, int count, Column into) {
            BytesColumn strings = (BytesColumn) into;
            byte[] buffer = input.bytes;
            for (int i = 0; i < count; i++) {
                int start = starts[i];
                strings.append(buffer, start + (buffer[start] < 0 ? 2 : 1), end(buffer, start));
            }
        }

        @Override
        public void printEach(Column column, int from, int to, TextBuffer into) {
            BytesColumn strings = (BytesColumn) column;
            int[] offsets = strings.offsets();
            int at = into.extend(offsets[to] - offsets[from] + MAX_LENGTH_BYTES * (to - from));
            byte[] bytes = into.bytes();
            for (int row = from; row < to; row++) {
                int length = offsets[row + 1] - offsets[row];
                int rest = length;
                for (; rest >= 0x80; rest >>>= 7) {
                    bytes[at++] = (byte) (rest | 0x80);
                }
                bytes[at++] = (byte) rest;
                System.arraycopy(strings.bytes(), offsets[row], bytes, at, length);
                at += length;
            }
            into.truncate(at);
        }
    }

    static final class JsonObjects extends LengthPrefixed {
        private final ValueParser parser;

        JsonObjects(ValueParser parser) {
            this.parser = parser;
        }

        @Override
        public void read(InputBuffer input, Column into) {
            int length = BinaryPrimitives.readLength(input);
            int start = BinaryPrimitives.take(input, length);
            parser.parse(input.bytes, start, start + length, into);
        }

        /** The stored text may be longer than the one that was sent, which the columnwise reader does not allow for. */
        @Override
        public int end(byte[] buffer, int start) {
            return UNKNOWN_END;
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            if (((BytesColumn) column).length(row) > 0) {
                super.print(column, row, into);
            } else {
                // Native writes a value for each NULL row too, and ClickHouse parses it.
                into.append(2).append('{').append('}');
            }
        }
    }
}
