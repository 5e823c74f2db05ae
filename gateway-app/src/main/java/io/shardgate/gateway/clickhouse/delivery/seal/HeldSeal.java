package io.shardgate.gateway.clickhouse.delivery.seal;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.ByteReader;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.protocol.FailureCodec;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A seal that could not be settled, and has left the journal so that later rows can go on. Its file is one {@link
 * SealRecord}, whose head is {@code state heldAt:8 reason seal}.
 */
public record HeldSeal(Path file, Seal seal, State state, Instant heldAt, ShardgateException reason, long bytes) {
    private static final String SUFFIX = ".held";
    private static final int KIND = 'H';

    /** The constants' names are stored, so they must not change. */
    public enum State {
        /** ClickHouse refuses to complete it. It is sent again for as long as that is safe. */
        PARKED,
        IN_DOUBT,
        /** It is in doubt and its body is gone, so its pieces stay with their senders. */
        WITHOUT_BODY,
        /** As {@link #WITHOUT_BODY}, but it is not known which of the pieces from before then were in it. */
        WITHOUT_PIECES
    }

    /** Creates or replaces the seal's file durably. */
    public static HeldSeal write(
            SealFolder folder, Seal seal, byte[] body, State state, ShardgateException reason, Instant now)
            throws IOException {
        Path file = folder.path().resolve(seal.token() + SUFFIX);
        SealRecord record = SealRecord.at(
                0,
                KIND,
                out -> {
                    out.writeString(state.name());
                    out.writeLong(now.toEpochMilli());
                    FailureCodec.write(reason, out);
                    seal.write(out);
                },
                body.length);
        DurableFiles.replaceWithoutFolderSync(file, out -> record.write(body, out));
        DurableFiles.syncFolder(folder.path());
        return new HeldSeal(file, seal, state, now, reason, record.end());
    }

    /** Lists a folder's held seals, the oldest first. One whose file is damaged is in doubt. */
    public static List<HeldSeal> in(SealFolder folder, Instant now) throws IOException {
        List<HeldSeal> held = new ArrayList<>();
        for (Path file : DurableFiles.list(folder.path())) {
            if (DurableFiles.nameOf(file).endsWith(SUFFIX)) {
                held.add(read(file, folder, now));
            }
        }
        held.sort(Comparator.comparing(each -> each.seal().sealedAt()));
        return held;
    }

    /** Whether the gateway has the rows here, so that their senders can forget them. */
    public boolean hasRows() {
        return state == State.PARKED || state == State.IN_DOUBT;
    }

    /** Reads the body, unless it is damaged or gone. */
    public Optional<byte[]> body() throws IOException {
        SealRecord record = hasRows() ? recordIn(file) : null;
        return record == null ? Optional.empty() : seal.verified(record.bodyIn(file));
    }

    public void delete() throws IOException {
        Files.deleteIfExists(file);
        DurableFiles.syncFolder(requireNonNull(file.getParent()));
    }

    private static HeldSeal read(Path file, SealFolder folder, Instant now) throws IOException {
        SealRecord record = recordIn(file);
        if (record == null) {
            String name = DurableFiles.nameOf(file);
            String token = name.substring(0, name.length() - SUFFIX.length());
            return new HeldSeal(
                    file,
                    Seal.unreadable(token, folder.destination(), folder.table(), now),
                    State.IN_DOUBT,
                    now,
                    ErrorCode.CORRUPTED_DATA.exception(
                            "Rows for " + folder.table() + " are in doubt, and their file is damaged: " + file),
                    Files.size(file));
        }
        ByteReader in = record.headReader();
        State state = in.readEnum(State.class);
        Instant heldAt = Instant.ofEpochMilli(in.readLong());
        ShardgateException reason = FailureCodec.read(in);
        return new HeldSeal(
                file, Seal.read(in, folder.destination(), folder.table()), state, heldAt, reason, record.end());
    }

    private static @Nullable SealRecord recordIn(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
            return SealRecord.read(channel, 0, channel.size()).record();
        }
    }
}
