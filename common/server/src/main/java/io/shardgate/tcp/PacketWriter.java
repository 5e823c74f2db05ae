package io.shardgate.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.Block;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.format.nativeformat.NativeWriter;
import io.shardgate.settings.ServerVersion;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.text.TextBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/** Writes the server's packets as a client of one revision reads them. */
public final class PacketWriter {
    private static final int HELLO = 0;
    private static final int DATA = 1;
    private static final int EXCEPTION = 2;
    private static final int PROGRESS = 3;
    private static final int PONG = 4;
    private static final int END_OF_STREAM = 5;
    private static final int PROFILE_INFO = 6;
    private static final int TABLES_STATUS = 9;
    private static final int TABLE_COLUMNS = 11;
    private static final int PROFILE_EVENTS = 14;

    private final OutputStream out;
    private final NativeRevision revision;
    private final UnaryOperator<OutputStream> compression;

    /** Writes whole packets that another server has made for this client. The stream must be left open. */
    public interface Relayed {
        void writeTo(OutputStream client) throws IOException;
    }

    PacketWriter(OutputStream out, NativeRevision revision, UnaryOperator<OutputStream> compression) {
        this.out = out;
        this.revision = revision;
        this.compression = compression;
    }

    void hello(String timeZone) throws IOException {
        number(HELLO);
        string("ClickHouse");
        number(ServerVersion.MAJOR);
        number(ServerVersion.MINOR);
        number(ServerVersion.REVISION);
        if (revision.has(Feature.SERVER_TIME_ZONE)) {
            string(timeZone);
        }
        if (revision.has(Feature.DISPLAY_NAME)) {
            string(ServerVersion.DISPLAY_NAME);
        }
        if (revision.has(Feature.VERSION_PATCH)) {
            number(ServerVersion.PATCH);
        }
    }

    public void relayed(Relayed packets) throws IOException {
        packets.writeTo(out);
    }

    /** A block without rows is a header, which tells the client the columns' names and types. */
    void data(Block block, Settings settings) throws IOException {
        // The writer refuses some types, which must happen before the packet has begun.
        FormatOutput output = new FormatOutput(block.fields(), settings, new TextBuffer(), compression.apply(out));
        NativeWriter writer = new NativeWriter(output, revision);
        number(DATA);
        string("");
        writer.writeBlock(block);
        output.flush();
    }

    /** Each number is the increase since the last such packet. */
    void progress(long rows, long bytes, long writtenRows, long elapsedNanos) throws IOException {
        number(PROGRESS);
        number(rows);
        number(bytes);
        // The rows that are still to be read are not known.
        number(0);
        if (revision.has(Feature.WRITTEN_ROWS)) {
            number(writtenRows);
            number(0);
        }
        if (revision.has(Feature.ELAPSED_IN_PROGRESS)) {
            number(elapsedNanos);
        }
    }

    /** The size of a result. */
    void profileInfo(long rows, long blocks, long bytes) throws IOException {
        number(PROFILE_INFO);
        number(rows);
        number(blocks);
        number(bytes);
        // No limit was applied, so there are no rows before it. clickhouse-client 18.16 crashes unless the last flag
        // says that those have been counted.
        out.write(new byte[] {0, 0, 1});
    }

    /** Acknowledges a block of an insert. Some clients wait for this, though it has no events. */
    void profileEvents() throws IOException {
        if (revision.has(Feature.PROFILE_EVENTS_IN_INSERT)) {
            number(PROFILE_EVENTS);
            string("");
            FormatOutput output = new FormatOutput(List.of(), StatementSettings.DEFAULTS, new TextBuffer(), out);
            new NativeWriter(output, revision).writeBlock(Block.empty(List.of()));
            output.flush();
        }
    }

    void tableColumns(String description) throws IOException {
        if (revision.has(Feature.TABLE_COLUMNS)) {
            number(TABLE_COLUMNS);
            string("");
            string(description);
        }
    }

    /** Says of each table that it is not replicated, so that the asker does not look for a replica with less delay. */
    void tablesStatus(Collection<TableName> tables) throws IOException {
        number(TABLES_STATUS);
        number(tables.size());
        for (TableName table : tables) {
            string(table.database());
            string(table.table());
            out.write(0);
        }
    }

    void pong() throws IOException {
        number(PONG);
    }

    void endOfStream() throws IOException {
        number(END_OF_STREAM);
    }

    void exception(int code, String message) throws IOException {
        number(EXCEPTION);
        for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
            out.write(code >> shift);
        }
        string("DB::Exception");
        string("DB::Exception: " + message);
        // There is no stack trace and no nested exception.
        string("");
        out.write(0);
    }

    private void string(String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        number(bytes.length);
        out.write(bytes);
    }

    private void number(long value) throws IOException {
        long rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            out.write((int) rest | 0x80);
        }
        out.write((int) rest);
    }
}
