package io.shardgate.function.scalar.hashing;

import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.StoredBytes;
import io.shardgate.hash.SipHash;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code sipHash128}, for one block. It walks its arguments as {@link ArgumentHasher} does, but each hash is 16 bytes,
 * and two are combined by hashing both.
 */
final class SipHash128Function {
    private static final int WIDTH = 16;
    private static final long SECOND_HALF_OF_NULL = 0x5715f196cbea7a40L;

    private final SipHash hasher = new SipHash();

    /** The hash so far, and then the one that is added to it. */
    private final byte[] pair = new byte[2 * WIDTH];

    private SipHash128Function() {}

    static ExpressionNode bind(FunctionArguments arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            arguments.require(
                    i,
                    type -> type.leaves().allMatch(leaf -> leaf == NOTHING || StoredBytes.exist(leaf)),
                    "a value without JSON or aggregate states");
        }
        List<DataType> types =
                arguments.all().stream().map(ExpressionNode::type).toList();
        return ExpressionNode.of(
                new FixedStringType(WIDTH),
                arguments.all(),
                (columns, rows) -> new BytesColumn(
                        WIDTH,
                        new SipHash128Function().addAll(null, columns, types),
                        IntStream.rangeClosed(0, rows).map(row -> row * WIDTH).toArray()));
    }

    private byte[] addAll(byte @Nullable [] earlier, List<Column> columns, List<DataType> types) {
        byte[] hashes = add(earlier, columns.get(0), types.get(0));
        for (int i = 1; i < columns.size(); i++) {
            add(hashes, columns.get(i), types.get(i));
        }
        return hashes;
    }

    private byte[] add(byte @Nullable [] earlier, Column column, DataType type) {
        if (column instanceof TupleColumn tuples) {
            return addAll(earlier, tuples.children(), type.children());
        }
        ExpressionLimits.checkSize((long) column.size() * WIDTH);
        byte[] hashes = earlier == null ? new byte[column.size() * WIDTH] : earlier;
        IntConsumer hashOfRow = ownHashes(column, type.baseType());
        for (int row = 0; row < column.size(); row++) {
            hashOfRow.accept(row);
            if (earlier == null) {
                System.arraycopy(pair, WIDTH, hashes, row * WIDTH, WIDTH);
            } else {
                combine(hashes, row);
            }
        }
        if (column instanceof ListColumn lists) {
            byte[] elements = addAll(null, lists.children(), type.children());
            for (int row = 0; row < lists.size(); row++) {
                for (int element = lists.start(row); element < lists.end(row); element++) {
                    System.arraycopy(elements, element * WIDTH, pair, WIDTH, WIDTH);
                    combine(hashes, row);
                }
            }
        }
        return hashes;
    }

    /** Returns what writes the hash of a row's value, or of its length if it is a list, to the second half of the pair. */
    private IntConsumer ownHashes(Column column, DataType type) {
        if (column instanceof ListColumn lists) {
            return row -> write(HashFunctions.intHash32(lists.end(row) - lists.start(row)), 0, pair, WIDTH);
        }
        BytesColumn values = StoredBytes.of(ColumnLoops.valuesOf(column), type == NOTHING ? UINT8 : type);
        return row -> {
            if (ColumnLoops.isNull(column, row)) {
                write(ArgumentHasher.OF_NULL, SECOND_HALF_OF_NULL, pair, WIDTH);
            } else {
                hash(values.bytes(), values.start(row), values.length(row), pair, WIDTH);
            }
        };
    }

    private void combine(byte[] hashes, int row) {
        System.arraycopy(hashes, row * WIDTH, pair, 0, WIDTH);
        hash(pair, 0, pair.length, hashes, row * WIDTH);
    }

    private void hash(byte[] bytes, int offset, int length, byte[] into, int at) {
        long folded = hasher.hash(bytes, offset, length);
        write(folded ^ hasher.secondHalf(), hasher.secondHalf(), into, at);
    }

    private static void write(long first, long second, byte[] into, int at) {
        LittleEndian.writeLong(into, at, first);
        LittleEndian.writeLong(into, at + Long.BYTES, second);
    }
}
