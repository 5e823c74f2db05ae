package io.shardgate.local.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.InputBlock;
import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FileAccess;
import io.shardgate.format.InputContext;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.format.SeekableInput;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.settings.RequestLimits;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** A file of rows, which is read with the server's own parsers, as often as it is needed. */
final class SourceFile {

    /** How many of the reasons for bad rows are shown. */
    private static final int MAX_REASONS = 10;

    private static final Map<String, InputFormat> BY_SUFFIX = Map.of(
            "csv", InputFormat.CSV,
            "tsv", InputFormat.TSV,
            "tab", InputFormat.TSV,
            "json", InputFormat.JSON_EACH_ROW,
            "jsonl", InputFormat.JSON_EACH_ROW,
            "ndjson", InputFormat.JSON_EACH_ROW,
            "native", InputFormat.NATIVE,
            "parquet", InputFormat.PARQUET);

    private final Path path;
    private final Options options;
    private final PipeSpool pipes;
    private final long bytes;
    private final @Nullable FileTime modified;

    /** The copy of the input if the path is a pipe, which can be read only once. */
    private final @Nullable FileChannel copy;

    private final Optional<Compression> compression;
    private final InputFormat format;

    /** The decompressed copy of a compressed file whose format cannot be streamed. */
    private @Nullable FileChannel decompressed;

    /** @param format the format, if the file's name should not decide it */
    record Options(
            List<Field> fields,
            Settings settings,
            @Nullable InputFormat format,
            @Nullable Charset charset,
            int chunkRows,
            long chunkBytes) {}

    /** @param firstRow how many rows came before these */
    record Chunk(InputBlock rows, long firstRow, long bytesRead) {
        long endRow() {
            return firstRow + rows.block().rows();
        }
    }

    interface Receiver {
        void accept(Chunk chunk) throws IOException;
    }

    /** @param digest the same for the same bytes, read in the same way */
    record Contents(String digest, long rows, long skippedRows, Set<String> skippedFields, List<String> skipReasons) {}

    SourceFile(Path path, Options options, PipeSpool pipes) throws IOException {
        this.path = path;
        this.options = options;
        this.pipes = pipes;
        boolean isPipe = PipeSpool.isPipe(path);
        compression = Compression.ofFileName(path.toString());
        format = options.format == null ? formatByName() : options.format;
        copy = isPipe ? pipes.copy(path) : null;
        bytes = copy == null ? Files.size(path) : copy.size();
        modified = copy == null ? Files.getLastModifiedTime(path) : null;
    }

    Path path() {
        return path;
    }

    long bytes() {
        return bytes;
    }

    /** @param resumed where an earlier run stopped. Chunks end there as they did then, whatever their size is now. */
    Contents read(LoadCheckpoint.Place resumed, Receiver receiver) throws IOException {
        MessageDigest digest = Digests.sha256();
        digest.update((format.formatName() + " " + options.charset + "\n").getBytes(UTF_8));
        FileChannel file = copy == null ? FileChannel.open(path) : copy.position(0);
        try (InputStream raw = copy == null
                        ? Channels.newInputStream(file)
                        : CloseShieldInputStream.wrap(Channels.newInputStream(file));
                InputStream stream = decoded(new DigestInputStream(raw, digest))) {
            InputContext context = new InputContext(Instant.now(), options.charset, RequestLimits.DEFAULTS.rowBytes());
            FileAccess files = new FileAccess(whole -> seekable(whole, file), Long.MAX_VALUE);
            RowReader reader =
                    format.open(new ReaderInput(stream, options.fields, 0, options.settings, context, files));
            List<String> reasons = new ArrayList<>();
            reader.onBadRow((row, column, reason, text) -> {
                if (reasons.size() < MAX_REASONS) {
                    reasons.add(
                            "Row " + row + (column.isEmpty() ? "" : ", column " + column) + ": " + reason.message());
                }
            });
            long rows = 0;
            for (InputBlock next = next(reader, rows, resumed); next != null; next = next(reader, rows, resumed)) {
                receiver.accept(new Chunk(next, rows, bytesRead(reader, file)));
                rows += next.block().rows();
            }
            return new Contents(Digests.text(digest), rows, reader.skippedRows(), reader.skippedFields(), reasons);
        } catch (ShardgateException failure) {
            throw failure.withMessage(path + ": " + failure.message());
        }
    }

    /** The stream is always read to its end, since that computes the digest. */
    private SeekableInput seekable(InputStream whole, FileChannel file) throws IOException {
        if (compression.isPresent() && decompressed == null) {
            decompressed = pipes.copy(whole);
        }
        whole.transferTo(OutputStream.nullOutputStream());
        return SeekableInput.of(decompressed == null ? file : decompressed);
    }

    private long bytesRead(RowReader reader, FileChannel file) throws IOException {
        return format == InputFormat.PARQUET ? (long) (bytes * Math.min(1, reader.shareRead())) : file.position();
    }

    private @Nullable InputBlock next(RowReader reader, long firstRow, LoadCheckpoint.Place resumed)
            throws IOException {
        long untilResumed = firstRow < resumed.rows() ? resumed.rows() - firstRow : Long.MAX_VALUE;
        InputBlock rows = firstRow == resumed.rows() && resumed.partitions() > 0
                ? reader.read(resumed.chunkRows(), Long.MAX_VALUE)
                : reader.read((int) Math.min(options.chunkRows, untilResumed), options.chunkBytes);
        if (copy == null
                && (Files.size(path) != bytes
                        || !Files.getLastModifiedTime(path).equals(modified))) {
            throw ErrorCode.INCORRECT_DATA.exception(
                    "The file changed while it was being read. Load it when it is complete");
        }
        return rows;
    }

    private InputStream decoded(InputStream raw) throws IOException {
        return compression.isEmpty() ? raw : compression.get().decompress(raw, new MemoryBudget(Long.MAX_VALUE));
    }

    private InputFormat formatByName() {
        String name = path.toString().toLowerCase(Locale.ROOT);
        String plain = name.substring(
                0,
                name.length() - compression.map(each -> each.suffix().length()).orElse(0));
        InputFormat found = BY_SUFFIX.get(plain.substring(plain.lastIndexOf('.') + 1));
        if (found == null) {
            throw ErrorCode.UNKNOWN_FORMAT.exception(
                    "The name of " + path + " does not tell its format. Give --format, such as CSV or JSONEachRow");
        }
        return found;
    }
}
