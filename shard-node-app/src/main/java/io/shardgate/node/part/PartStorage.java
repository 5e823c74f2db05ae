package io.shardgate.node.part;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.type.Field;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes, verifies and deletes the part files of one store, and keeps its {@link LocalParts} up to date. */
public final class PartStorage {
    private static final Logger LOG = LoggerFactory.getLogger(PartStorage.class);

    private final PartFolder folder;
    private final LocalParts localParts = new LocalParts();
    private final Map<PartName, Verification> verifications = new ConcurrentHashMap<>();
    private final Clock clock;

    /** Records when a file matched its checksum. The result holds as long as its modification time is unchanged. */
    private record Verification(FileTime modified, Instant time) {}

    public PartStorage(PartFolder folder, Clock clock) throws IOException {
        this.folder = folder;
        this.clock = clock;
        localParts.filesAdded(folder.list());
    }

    public PartFolder folder() {
        return folder;
    }

    public LocalParts localParts() {
        return localParts;
    }

    /** Supplies the rows of a new part, in sorted order. */
    public interface RowAppender {
        void appendTo(ParquetWriter writer) throws IOException;
    }

    /** Writes a part, which is durable only after {@link #sync}. The caller sets its commit times. */
    public Part write(PartName name, List<Field> fields, RowAppender rows, long schemaVersion) throws IOException {
        long[] count = new long[1];
        long[] heapBytes = new long[1];
        PartFolder.FileChecksum contents = folder.create(name, out -> {
            ParquetWriter writer = new ParquetWriter(fields, out);
            rows.appendTo(writer);
            writer.finish();
            count[0] = writer.rows();
            heapBytes[0] = writer.heapBytes();
        });
        localParts.filesAdded(List.of(name));
        recordVerified(name);
        return new Part(
                name,
                count[0],
                contents.bytes(),
                heapBytes[0],
                contents.checksum(),
                schemaVersion,
                CommitTimeRange.at(0));
    }

    /** Makes a file a new part by a hard link, which is durable only after {@link #sync}. */
    public void link(PartName name, Path file) throws IOException {
        folder.link(name, file);
        localParts.filesAdded(List.of(name));
    }

    /**
     * Links the missing parts whose bytes are on this disk under another name. Their checksums are verified before their
     * first use, like those of the files that are found at a start.
     */
    public void linkMissing() throws IOException {
        List<Part> linked = new ArrayList<>();
        try {
            for (Part part : localParts.missing()) {
                Optional<PartName> target = localParts.linkTarget(part);
                if (target.isPresent()) {
                    folder.link(part.name(), folder.pathOf(target.get()));
                    localParts.unsyncedFileAdded(part.name());
                    linked.add(part);
                }
            }
        } finally {
            publishReceived(linked);
        }
    }

    public void sync(Collection<Part> written) throws IOException {
        List<PartName> names = written.stream().map(Part::name).toList();
        folder.syncFiles(names);
        folder.syncFolders(names);
    }

    /**
     * Stores a peer's part, and throws if its checksum is wrong. It counts as present after {@link #publishReceived}.
     */
    public void receive(Part part, DurableFiles.Content content) throws IOException {
        folder.receive(part.name(), content, found -> {
            if (!found.equals(PartFolder.FileChecksum.of(part))) {
                throw ErrorCode.CHECKSUM_DOESNT_MATCH.exception(
                        "The copy of part " + part.name() + " fails its checksum");
            }
        });
        localParts.unsyncedFileAdded(part.name());
        recordVerified(part.name());
    }

    public void publishReceived(List<Part> received) throws IOException {
        List<PartName> names = received.stream().map(Part::name).toList();
        folder.syncFolders(names);
        localParts.filesAdded(names);
    }

    /**
     * Returns whether the part is on this disk and matches its checksum. A damaged part is quarantined, which makes it
     * missing. The caller must have pinned the part.
     */
    public boolean verify(Part part) {
        return verify(part, Instant.MIN);
    }

    /** Like {@link #verify(Part)}, but reads the file again unless it has been verified since the given time. */
    public boolean verify(Part part, Instant since) {
        PartName name = part.name();
        if (!localParts.has(name)) {
            return false;
        }
        try {
            Verification last = verifications.get(name);
            if (last != null && !last.time().isBefore(since) && last.modified().equals(modified(name))) {
                return true;
            }
            if (folder.checksum(name).equals(PartFolder.FileChecksum.of(part))) {
                recordVerified(name);
                return true;
            }
        } catch (NoSuchFileException gone) {
            LOG.debug("A part's file has vanished", gone);
        } catch (FileSystemException unopened) {
            // The process may only have run out of file descriptors, which is no reason to quarantine the part.
            throw ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR.exception(
                    "Part " + name + " cannot be opened: " + unopened, unopened);
        } catch (IOException badSector) {
            LOG.warn("Part {} cannot be read", name, badSector);
        }
        quarantine(part);
        return false;
    }

    public boolean wasVerifiedSince(Part part, Instant since) {
        Verification last = verifications.get(part.name());
        return last != null && !last.time().isBefore(since);
    }

    /** Deletes a part that is certain never to be committed. */
    public void discard(Part part) throws IOException {
        localParts.forget(part.name());
        delete(part.name());
    }

    public void deleteDead(ReplicatedStateMachine stateMachine) throws IOException {
        for (PartName name : stateMachine.read(localParts::takeDead)) {
            delete(name);
        }
        folder.deleteQuarantinedBefore(localParts.settledMutations());
    }

    /** Sets aside the files from before a mutation that may still have the rows of a lost part, and returns them. */
    public List<PartName> setAsideFor(Part lost, ReplicatedStateMachine stateMachine) {
        List<PartName> kept = stateMachine.read(state -> localParts.takeKeptFor(lost, state));
        try {
            for (PartName name : kept) {
                verifications.remove(name);
                folder.quarantine(name, localParts.mutatedUntil(name));
            }
        } catch (IOException failure) {
            throw ShardgateException.of(failure);
        }
        return kept;
    }

    private void delete(PartName name) throws IOException {
        verifications.remove(name);
        folder.delete(name);
    }

    private void quarantine(Part part) {
        LOG.error(
                "The part {} is gone or fails its checksum. It is set aside, and fetched again if a peer holds it",
                folder.pathOf(part.name()));
        verifications.remove(part.name());
        try {
            folder.quarantine(part.name(), localParts.mutatedUntil(part.name()));
        } catch (IOException failure) {
            LOG.warn("A damaged part could not be moved, and will be overwritten", failure);
        }
        localParts.fileLost(part);
    }

    private void recordVerified(PartName name) throws IOException {
        verifications.put(name, new Verification(modified(name), clock.instant()));
    }

    private FileTime modified(PartName name) throws IOException {
        return Files.getLastModifiedTime(folder.pathOf(name));
    }
}
