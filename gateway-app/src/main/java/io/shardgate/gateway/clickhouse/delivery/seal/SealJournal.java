package io.shardgate.gateway.clickhouse.delivery.seal;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.io.DurableFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The marks and the one unsettled seal of a table at a destination. One thread uses it at a time.
 *
 * <p>The file is {@code crc:4 syncedLength:8} and then {@link SealRecord}s, of which the first holds marks. A batch
 * appends its seal, perhaps some phases, and the new marks, which end the seal. Only the seal must be fsynced: if what
 * follows is lost, the seal is settled again. The file starts over when it is large or has been idle.
 *
 * <p>A record that a crash has cut short was never fsynced, so its seal was never sent. To tell that from damage, the
 * file's length is written into its header after each fsync. Any other fault is damage, behind which there may be a seal
 * that was sent. The journal then starts with a seal in the phase {@link Phase#LOST}.
 *
 * <p>Memory has the truth. After a failed write, and after a start, the file is written anew before anything relies on
 * it.
 */
public final class SealJournal {
    private static final int HEADER_BYTES = 12;
    private static final long MAX_BYTES = 16 << 20;
    private static final long MAX_IDLE_BYTES = 256 << 10;
    private static final int MARKS = 'M';
    private static final int SEAL = 'S';
    private static final int PHASE = 'P';
    private static final byte[] NO_BODY = {};

    /** How far the seal has come. The constants' names are stored, so they must not change. */
    public enum Phase {
        /** It is fsynced. If it has IDs, it is not sent until they are claimed. */
        SEALED,
        CLAIMED,
        /** Its rows are stored, and its IDs have yet to say so. */
        STORED,
        /** It is in a file of its own, and its IDs have yet to say so. */
        HELD,
        /** It wrote nothing and is never sent again, and its IDs have yet to be released. */
        DROPPED,
        /** The journal was damaged, so any piece that the marks lack may have been sent. */
        LOST
    }

    private final Path file;
    private Marks marks = new Marks();
    private @Nullable Seal seal;
    private @Nullable SealRecord sealRecord;
    private Phase phase = Phase.SEALED;
    private long length;
    private long syncedLength;
    private boolean needsRewrite = true;

    public SealJournal(SealFolder folder, Instant now) throws IOException {
        file = folder.journal();
        if (Files.exists(file) && !replay(folder)) {
            seal = seal != null ? seal : Seal.unreadable(Seal.newToken(), folder.destination(), folder.table(), now);
            phase = Phase.LOST;
        }
    }

    /** A change to them is written by the next {@link #end}. */
    public Marks marks() {
        return marks;
    }

    public Optional<Seal> seal() {
        return Optional.ofNullable(seal);
    }

    public Phase phase() {
        return phase;
    }

    /** Reads the seal's body, unless it is damaged. */
    public Optional<byte[]> body() throws IOException {
        return requireNonNull(seal).verified(uncheckedBody());
    }

    /** Makes a seal durable, with one fsync unless the file starts over. If this throws, the seal is dropped. */
    public void begin(Seal next, byte[] body) throws IOException {
        seal = next;
        phase = Phase.SEALED;
        sealRecord = null;
        try {
            if (needsRewrite || length > MAX_BYTES) {
                rewrite(body);
            } else {
                SealRecord record = SealRecord.at(length, SEAL, next::write, body.length);
                append(record, body);
                sealRecord = record;
                sync();
            }
        } catch (IOException | RuntimeException failure) {
            phase = Phase.DROPPED;
            throw failure;
        }
    }

    /** Moves the seal on. That is durable only after {@link #sync}. */
    public void advance(Phase next) throws IOException {
        phase = next;
        write(PHASE, out -> out.writeString(next.name()));
    }

    /** Forgets the seal if there is one, and writes the marks. That is durable only after {@link #sync}. */
    public void end() throws IOException {
        seal = null;
        sealRecord = null;
        write(MARKS, marks::write);
    }

    public void sync() throws IOException {
        if (needsRewrite) {
            rewrite(uncheckedBody());
        } else if (syncedLength < length) {
            needsRewrite = true;
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.force(false);
                DurableFiles.outputTo(channel).write(header(length));
            }
            syncedLength = length;
            needsRewrite = false;
        }
    }

    /** Makes everything durable, and gives back the space of settled seals. */
    public void tidy() throws IOException {
        needsRewrite |= seal == null && length > MAX_IDLE_BYTES;
        if (length > 0 || seal != null) {
            sync();
        }
    }

    private byte[] uncheckedBody() throws IOException {
        return sealRecord == null ? NO_BODY : sealRecord.bodyIn(file);
    }

    private void write(int kind, Consumer<ByteWriter> head) throws IOException {
        if (needsRewrite) {
            sync();
        } else {
            append(SealRecord.at(length, kind, head, 0), NO_BODY);
        }
    }

    private void append(SealRecord record, byte[] body) throws IOException {
        needsRewrite = true;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            OutputStream out = new BufferedOutputStream(DurableFiles.outputTo(channel.position(length)));
            record.write(body, out);
            out.flush();
        }
        length = record.end();
        needsRewrite = false;
    }

    private void rewrite(byte[] body) throws IOException {
        needsRewrite = true;
        List<SealRecord> records = new ArrayList<>(List.of(SealRecord.at(HEADER_BYTES, MARKS, marks::write, 0)));
        if (seal != null) {
            records.add(SealRecord.at(records.get(0).end(), SEAL, seal::write, body.length));
            records.add(SealRecord.at(records.get(1).end(), PHASE, out -> out.writeString(phase.name()), 0));
        }
        long end = records.get(records.size() - 1).end();
        Path folder = requireNonNull(file.getParent());
        DurableFiles.createFolder(folder);
        DurableFiles.replaceWithoutFolderSync(file, out -> {
            out.write(header(end));
            for (SealRecord record : records) {
                record.write(record.kind() == SEAL ? body : NO_BODY, out);
            }
        });
        sealRecord = seal == null ? null : records.get(1);
        length = end;
        syncedLength = end;
        DurableFiles.syncFolder(folder);
        needsRewrite = false;
    }

    /** Reads the file, and returns false if it is damaged. */
    private boolean replay(SealFolder folder) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
            long limit = lengthWithoutZeros(channel);
            // The first record is synced before the file has its name.
            long synced = Math.max(HEADER_BYTES + 1, limit < HEADER_BYTES ? 0 : syncedLengthIn(channel));
            for (length = HEADER_BYTES; length < Math.max(limit, synced); ) {
                SealRecord.Read read = SealRecord.read(channel, length, limit);
                SealRecord record = read.record();
                if (record == null) {
                    return read.fault() == SealRecord.Fault.SHORT && length >= synced;
                }
                if (record.end() > limit && length >= synced) {
                    break;
                }
                apply(record, folder);
                length = record.end();
            }
            return true;
        }
    }

    private void apply(SealRecord record, SealFolder folder) {
        ByteReader in = record.headReader();
        switch (record.kind()) {
            case MARKS -> {
                marks = Marks.read(in);
                seal = null;
                sealRecord = null;
            }
            case SEAL -> {
                seal = Seal.read(in, folder.destination(), folder.table());
                sealRecord = record;
                phase = Phase.SEALED;
            }
            case PHASE -> phase = in.readEnum(Phase.class);
            default -> throw in.damaged("it is of no known kind");
        }
    }

    private static byte[] header(long syncedLength) {
        ByteWriter out = new ByteWriter(HEADER_BYTES);
        out.writeWithChecksum(() -> out.writeLong(syncedLength));
        return out.toBytes();
    }

    /** The header is overwritten in place, so a power failure may tear it. It then says nothing. */
    private static long syncedLengthIn(FileChannel channel) throws IOException {
        byte[] header = DurableFiles.read(channel, 0, HEADER_BYTES);
        long claimed = LittleEndian.readLong(header, Integer.BYTES);
        return Arrays.equals(header, header(claimed)) ? claimed : 0;
    }

    /** A file's new size may reach the disk before its data, which then reads as zeros. */
    private static long lengthWithoutZeros(FileChannel channel) throws IOException {
        for (long end = channel.size(); end > 0; ) {
            int count = (int) Math.min(end, 64 << 10);
            byte[] tail = DurableFiles.read(channel, end - count, count);
            for (int i = count - 1; i >= 0; i--, end--) {
                if (tail[i] != 0) {
                    return end;
                }
            }
        }
        return 0;
    }
}
