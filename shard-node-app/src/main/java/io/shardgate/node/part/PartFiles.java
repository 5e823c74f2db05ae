package io.shardgate.node.part;

import io.shardgate.data.Field;
import io.shardgate.disk.Disk;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.Ledger;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.Span;
import io.shardgate.parquet.ParquetWriter;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes, checks and deletes one store's parts, and keeps its holdings true. */
public final class PartFiles {
    private static final Logger LOG = LoggerFactory.getLogger(PartFiles.class);

    private final PartFolder folder;
    private final Holdings holdings = new Holdings();
    private final Map<PartName, Check> checks = new ConcurrentHashMap<>();
    private final Clock clock;

    /** A file matched its checksum at a time, and needs no other look while it is not written to. */
    private record Check(FileTime modified, Instant time) {}

    public PartFiles(PartFolder folder, Clock clock) throws IOException {
        this.folder = folder;
        this.clock = clock;
        holdings.arrived(folder.list());
    }

    public PartFolder folder() {
        return folder;
    }

    public Holdings holdings() {
        return holdings;
    }

    /** Gives a part's writer its rows, sorted. */
    public interface Rows {
        void appendTo(ParquetWriter writer) throws IOException;
    }

    /** Writes a part, which lasts after {@link #sync}. Its span is the caller's to set. */
    public Part write(PartName name, List<Field> fields, Rows rows, long schemaVersion) throws IOException {
        long[] count = new long[1];
        long[] heapBytes = new long[1];
        PartFolder.Contents contents = folder.create(name, out -> {
            ParquetWriter writer = new ParquetWriter(fields, out);
            rows.appendTo(writer);
            writer.finish();
            count[0] = writer.rows();
            heapBytes[0] = writer.heapBytes();
        });
        passed(name);
        holdings.arrived(List.of(name));
        return new Part(name, count[0], contents.bytes(), heapBytes[0], contents.checksum(), schemaVersion, Span.at(0));
    }

    public void sync(Collection<Part> written) throws IOException {
        List<PartName> names = written.stream().map(Part::name).toList();
        folder.syncFiles(names);
        folder.syncNames(names);
    }

    /** Stores a peer's part, if the bytes are the right ones. It counts as here after {@link #admit}. */
    public void receive(Part part, Disk.Content content) throws IOException {
        folder.receive(part.name(), content, found -> {
            if (!found.equals(PartFolder.Contents.of(part))) {
                throw ErrorCode.CHECKSUM_DOESNT_MATCH.exception(
                        "The copy of part " + part.name() + " fails its checksum");
            }
        });
        passed(part.name());
    }

    public void admit(List<Part> received) throws IOException {
        List<PartName> names = received.stream().map(Part::name).toList();
        folder.syncNames(names);
        holdings.arrived(names);
    }

    /** Whether the part is here and whole. One that is not is set aside, which makes it missing. The caller pins it. */
    public boolean isSound(Part part) {
        return isSound(part, Instant.MIN);
    }

    /** As {@link #isSound(Part)}, trusting no look at the file from before this time. */
    public boolean isSound(Part part, Instant since) {
        PartName name = part.name();
        if (!holdings.has(name)) {
            return false;
        }
        try {
            Check last = checks.get(name);
            if (last != null && !last.time().isBefore(since) && last.modified().equals(modified(name))) {
                return true;
            }
            if (folder.inspect(name).equals(PartFolder.Contents.of(part))) {
                passed(name);
                return true;
            }
        } catch (NoSuchFileException gone) {
            LOG.debug("A part's file has vanished", gone);
        } catch (FileSystemException unopened) {
            // Perhaps only too many files are open, which says nothing against this one.
            throw ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR.exception(
                    "Part " + name + " cannot be opened: " + unopened, unopened);
        } catch (IOException badSector) {
            LOG.warn("Part {} cannot be read", name, badSector);
        }
        setAside(part);
        return false;
    }

    public boolean wasCheckedSince(Part part, Instant since) {
        Check last = checks.get(part.name());
        return last != null && !last.time().isBefore(since);
    }

    /** Deletes a file that was never offered to the log. */
    public void discard(Part part) throws IOException {
        holdings.forget(part.name());
        delete(part.name());
    }

    public void deleteDead(Ledger ledger) throws IOException {
        for (PartName name : ledger.read(holdings::takeDead)) {
            delete(name);
        }
    }

    private void delete(PartName name) throws IOException {
        checks.remove(name);
        folder.delete(name);
    }

    private void setAside(Part part) {
        LOG.error(
                "The part {} is gone or fails its checksum. It is set aside, and fetched again if a peer holds it",
                folder.pathOf(part.name()));
        checks.remove(part.name());
        try {
            folder.setAside(part.name());
        } catch (IOException failure) {
            LOG.warn("A damaged part could not be moved, and will be overwritten", failure);
        }
        holdings.lost(part);
    }

    private void passed(PartName name) throws IOException {
        checks.put(name, new Check(modified(name), clock.instant()));
    }

    private FileTime modified(PartName name) throws IOException {
        return Files.getLastModifiedTime(folder.pathOf(name));
    }
}
