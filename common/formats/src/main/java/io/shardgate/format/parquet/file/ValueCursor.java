package io.shardgate.format.parquet.file;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The current value of a page: a number, or a range of bytes that is valid until the next is read. */
abstract class ValueCursor {
    long number;
    byte[] bytes = {};
    int start;
    int end;

    interface Numbers {
        long next() throws IOException;
    }

    static ValueCursor ofNumbers(Numbers numbers) {
        return new ValueCursor() {
            @Override
            void advance() throws IOException {
                number = numbers.next();
            }
        };
    }

    abstract void advance() throws IOException;

    /** The length of a range of bytes, or 0 for a number. */
    final int length() {
        return end - start;
    }

    final void appendTo(Column column) {
        if (column instanceof BytesColumn strings) {
            FileErrors.require(
                    strings.fixedWidth() == 0 || strings.fixedWidth() == length(), "a value has the wrong length");
            strings.append(bytes, start, end);
        } else {
            ((LongColumn) column).append(number);
        }
    }

    /** Makes the next bytes of a page the current value. */
    final void take(ByteBuffer page, int length) {
        FileErrors.require(length >= 0 && length <= page.remaining(), "a value goes past the end of its page");
        bytes = page.array();
        start = page.arrayOffset() + page.position();
        end = start + length;
        page.position(page.position() + length);
    }
}
