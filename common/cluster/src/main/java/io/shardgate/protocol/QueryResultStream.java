package io.shardgate.protocol;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A query's result as a node streams it to a gateway. Version 1 is a sequence of frames, each
 * {@code length:4 version:1 kind:1 content}. First comes an empty block that gives the fields, then the blocks, and
 * then an end frame or a failure. So a result that was cut off never looks complete.
 */
public final class QueryResultStream implements BlockSource {
    private static final int VERSION = 1;
    private static final String SUBJECT = "A shard's result";
    private static final int BLOCK = 'B';
    private static final int END = 'E';
    private static final int FAILURE = 'F';

    private final InputStream in;
    private final Runnable onClose;
    private final List<Field> fields;
    private boolean ended;

    public QueryResultStream(InputStream in, Runnable onClose) {
        this.in = in;
        this.onClose = onClose;
        fields = requireNonNull(readFrame(), "the block that gives the fields").fields();
    }

    public static void write(BlockSource result, OutputStream out) throws IOException {
        try {
            for (Block block = Block.empty(result.fields()); block != null; block = result.next()) {
                Block next = block;
                writeFrame(BLOCK, frame -> BlockCodec.WITHOUT_IDS.write(next, frame), out);
            }
            writeFrame(END, frame -> {}, out);
        } catch (RuntimeException failure) {
            writeFrame(FAILURE, frame -> FailureCodec.write(ShardgateException.of(failure), frame), out);
        }
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public @Nullable Block next() {
        return ended ? null : readFrame();
    }

    @Override
    public void close() {
        onClose.run();
    }

    private static void writeFrame(int kind, Consumer<ByteWriter> content, OutputStream out) throws IOException {
        ByteWriter frame = new ByteWriter();
        frame.writeInt(0);
        frame.writeByte(VERSION);
        frame.writeByte(kind);
        content.accept(frame);
        LittleEndian.writeInt(frame.array(), 0, frame.size() - Integer.BYTES);
        out.write(frame.array(), 0, frame.size());
    }

    private @Nullable Block readFrame() {
        try {
            int length = new ByteReader(SUBJECT, in.readNBytes(Integer.BYTES)).readInt();
            ByteReader frame = new ByteReader(SUBJECT, in.readNBytes(Math.max(0, length)));
            frame.readVersion(VERSION);
            int kind = frame.readByte();
            if (kind == BLOCK) {
                return BlockCodec.WITHOUT_IDS.read(frame);
            }
            if (kind != END) {
                throw FailureCodec.read(frame);
            }
            // Reading to the end lets the connection be used again.
            ended = in.read() < 0;
            return null;
        } catch (IOException cut) {
            throw ErrorCode.NETWORK_ERROR.exception(SUBJECT + " was cut off: " + cut, cut);
        }
    }
}
