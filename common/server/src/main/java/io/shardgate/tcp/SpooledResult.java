package io.shardgate.tcp;

import io.shardgate.block.Block;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.io.Spool;
import io.shardgate.type.Field;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * The packets of a whole result. As over HTTP, a query has ended and freed its memory and its parts before the first is
 * sent, so a client that reads slowly holds neither.
 */
final class SpooledResult implements AutoCloseable {
    private static final int CHUNK_BYTES = 64 << 10;

    private final Spool spool;
    private final LongArrayList packetEnds = new LongArrayList();

    SpooledResult(Path scratch) {
        spool = new Spool(scratch);
    }

    void fill(QueryInterpreter.Result result, Function<OutputStream, PacketWriter> writers, QueryMonitor monitor)
            throws IOException {
        List<Field> fields = result.rows().fields();
        PacketWriter packets = writers.apply(spool);
        packets.data(Block.empty(fields), result.settings());
        packetEnds.add(spool.size());
        long rows = 0;
        long bytes = 0;
        for (Block block = result.rows().next();
                block != null;
                block = result.rows().next()) {
            monitor.cancellation().check();
            if (block.rows() > 0) {
                packets.data(new Block(fields, block.columns(), block.rows()), result.settings());
                packetEnds.add(spool.size());
                monitor.produced(block.rows(), block.byteSize());
                rows += block.rows();
                bytes += block.byteSize();
            }
        }
        packets.profileInfo(rows, packetEnds.size() - 1L, bytes);
        packetEnds.add(spool.size());
    }

    int packets() {
        return packetEnds.size();
    }

    void copyPacket(int number, OutputStream out) throws IOException {
        long end = packetEnds.getLong(number);
        for (long at = number == 0 ? 0 : packetEnds.getLong(number - 1); at < end; at += CHUNK_BYTES) {
            out.write(spool.read(at, (int) Math.min(CHUNK_BYTES, end - at)));
        }
    }

    @Override
    public void close() throws IOException {
        spool.close();
    }
}
