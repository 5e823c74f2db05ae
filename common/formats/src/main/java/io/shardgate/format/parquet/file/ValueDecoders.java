package io.shardgate.format.parquet.file;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Opens the values of one page. The library decodes all numbers, including the lengths of strings. The strings' bytes
 * are taken in place, as it would allocate two objects for each.
 *
 * @param slots an upper bound on the number of values
 */
record ValueDecoders(FileColumn.Leaf leaf, ByteBuffer page, int slots, ReadBudget.Holding memory) {
    /** Writers put 128 to 2,048 deltas in a block, however few the page has. */
    private static final int LARGEST_USUAL_BLOCK = 4096;

    ValueCursor open(Encoding encoding, @Nullable Column dictionary) throws IOException {
        page.order(ByteOrder.LITTLE_ENDIAN);
        boolean isBoolean = type() == Type.BOOLEAN;
        return switch (encoding) {
            case PLAIN -> leaf.holdsBytes() ? plainBytes() : isBoolean ? plainBooleans() : numbers(reader(encoding));
            case PLAIN_DICTIONARY, RLE_DICTIONARY -> entriesOf(dictionary);
            case RLE -> {
                requireSuited(isBoolean);
                yield ValueCursor.ofNumbers(new RunDecoder(RunDecoder.takeWithLength(page), 1, memory)::next);
            }
            case DELTA_BINARY_PACKED -> {
                requireSuited(type() == Type.INT32 || type() == Type.INT64);
                yield numbers(deltas());
            }
            case DELTA_LENGTH_BYTE_ARRAY -> bytesWithLengths();
            case DELTA_BYTE_ARRAY -> bytesWithPrefixes();
            case BYTE_STREAM_SPLIT -> {
                memory.add(page.remaining());
                yield leaf.holdsBytes() ? splitBytes() : numbers(reader(encoding));
            }
            case BIT_PACKED -> throw FileErrors.damaged("a page's encoding does not suit its column");
        };
    }

    private Type type() {
        return leaf.element().getType();
    }

    private static void requireSuited(boolean isSuited) {
        FileErrors.require(isSuited, "a page's encoding does not suit its column");
    }

    private ValuesReader reader(Encoding encoding) throws IOException {
        PrimitiveTypeName name = PrimitiveTypeName.valueOf(type().name());
        ColumnDescriptor column =
                new ColumnDescriptor(new String[] {"leaf"}, Types.required(name).named("leaf"), 0, 0);
        ValuesReader reader =
                org.apache.parquet.column.Encoding.valueOf(encoding.name()).getValuesReader(column, ValuesType.VALUES);
        reader.initFromPage(slots, ByteBufferInputStream.wrap(page.slice()));
        return reader;
    }

    private ValueCursor numbers(ValuesReader reader) {
        return ValueCursor.ofNumbers(
                switch (type()) {
                    case INT32 -> reader::readInteger;
                    case FLOAT -> () -> Double.doubleToLongBits(reader.readFloat());
                    case DOUBLE -> () -> Double.doubleToLongBits(reader.readDouble());
                    default -> reader::readLong;
                });
    }

    /** The library would make up the bits past the page's end. */
    private ValueCursor plainBooleans() throws IOException {
        ValuesReader reader = reader(Encoding.PLAIN);
        return new ValueCursor() {
            private long bitsLeft = (long) Byte.SIZE * page.remaining();

            @Override
            void advance() {
                FileErrors.require(bitsLeft-- > 0, "a page has too few values");
                number = reader.readBoolean() ? 1 : 0;
            }
        };
    }

    /** The library decodes all the numbers at once, into an array of the size that their header claims. */
    private ValuesReader deltas() throws IOException {
        ByteBuffer header = page.duplicate();
        long blockSize = RunDecoder.varint(header);
        long miniblocks = RunDecoder.varint(header);
        long count = RunDecoder.varint(header);
        FileErrors.require(
                miniblocks > 0
                        && blockSize >= Byte.SIZE * miniblocks
                        && count >= 0
                        && count <= slots
                        && blockSize <= Math.max(count, LARGEST_USUAL_BLOCK),
                "a page's deltas have an impossible header");
        memory.add(Long.BYTES * (count + blockSize + miniblocks));
        ByteBufferInputStream in = ByteBufferInputStream.wrap(page.slice());
        ValuesReader reader = new DeltaBinaryPackingValuesReader();
        reader.initFromPage(slots, in);
        page.position(page.position() + (int) in.position());
        return reader;
    }

    private ValueCursor entriesOf(@Nullable Column dictionary) {
        if (dictionary == null) {
            throw FileErrors.damaged("a page refers to a dictionary that is missing");
        }
        int bitWidth = page.get();
        RunDecoder indexes = new RunDecoder(page, bitWidth, dictionary.size() - 1, memory);
        if (dictionary instanceof LongColumn numbers) {
            return ValueCursor.ofNumbers(() -> numbers.get(indexes.next()));
        }
        BytesColumn strings = (BytesColumn) dictionary;
        return new ValueCursor() {
            @Override
            void advance() throws IOException {
                int index = indexes.next();
                bytes = strings.bytes();
                start = strings.start(index);
                end = strings.end(index);
            }
        };
    }

    private ValueCursor plainBytes() {
        int fixedLength = leaf.fixedLength();
        return new ValueCursor() {
            @Override
            void advance() {
                take(page, fixedLength > 0 ? fixedLength : page.getInt());
            }
        };
    }

    private ValueCursor bytesWithLengths() throws IOException {
        requireSuited(leaf.holdsBytes());
        ValuesReader lengths = deltas();
        return new ValueCursor() {
            @Override
            void advance() {
                take(page, lengths.readInteger());
            }
        };
    }

    /** Each value begins with some bytes of the one before it. */
    private ValueCursor bytesWithPrefixes() throws IOException {
        ValuesReader prefixes = deltas();
        ValueCursor suffix = bytesWithLengths();
        return new ValueCursor() {
            @Override
            void advance() throws IOException {
                int shared = prefixes.readInteger();
                FileErrors.require(shared >= 0 && shared <= end, "a value's prefix is longer than the value before it");
                suffix.advance();
                end = shared + suffix.length();
                if (end > bytes.length) {
                    memory.add(2L * end - bytes.length);
                    bytes = Arrays.copyOf(bytes, 2 * end);
                }
                System.arraycopy(suffix.bytes, suffix.start, bytes, shared, suffix.length());
            }
        };
    }

    /** The page has the first byte of every value, then the second byte of every value, and so on. */
    private ValueCursor splitBytes() {
        int length = leaf.fixedLength();
        requireSuited(length > 0 && page.remaining() % length == 0);
        int count = page.remaining() / length;
        ByteBuffer joined = ByteBuffer.allocate(page.remaining());
        for (int i = 0; page.hasRemaining(); i++) {
            joined.put(i % count * length + i / count, page.get());
        }
        return new ValueDecoders(leaf, joined, slots, memory).plainBytes();
    }
}
