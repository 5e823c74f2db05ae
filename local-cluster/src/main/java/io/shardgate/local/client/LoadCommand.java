package io.shardgate.local.client;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code ./shardgate load}. */
@Command(name = "load", description = "Insert files of any size. Safe to run again after an interruption.")
public final class LoadCommand extends ClientCommand {
    /** This is half the size at which the gateway closes a block, so that a chunk is always one block. */
    private static final long CHUNK_BYTES = 16 << 20;

    @Parameters(index = "0", paramLabel = "TABLE", description = "table or database.table.")
    private String tableName = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FILE",
            description =
                    "Files such as a.csv, b.tsv, c.jsonl or d.parquet, which may end in .gz, .zst or .lz4. A pipe will do, and - is standard input.")
    private List<Path> paths = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = "The files' format (default: by their names).")
    private @Nullable String format;

    @Option(
            names = "--charset",
            paramLabel = "NAME",
            description = "The encoding of text without a byte order mark (default: UTF-8).")
    private @Nullable Charset charset;

    @Option(
            names = "--chunk-rows",
            paramLabel = "N",
            description = "The most rows in one insert (default: ${DEFAULT-VALUE}).")
    private int chunkRows = 1_000_000;

    @Option(
            names = "--retry-seconds",
            paramLabel = "N",
            description = "How long a chunk is tried again (default: ${DEFAULT-VALUE}).")
    private long retrySeconds = 300;

    @Option(names = "--restart", description = "Forget how far an interrupted load came.")
    private boolean restarts;

    @Option(
            names = "--bookmarks",
            paramLabel = "FOLDER",
            description = "Where unfinished loads are noted (default: ~/.shardgate/loads).")
    private Path bookmarks = Path.of(System.getProperty("user.home"), ".shardgate", "loads");

    @Option(names = "--progress", negatable = true, description = "Draw a progress bar (default: on a terminal).")
    private @Nullable Boolean drawsProgress;

    public LoadCommand() {
        this(System.in, System.out, System.err);
    }

    public LoadCommand(InputStream in, PrintStream out, PrintStream err) {
        super(in, out, err);
    }

    @Override
    @SuppressWarnings("SystemConsoleNull") // Null without a terminal on 17, and again from 25 on.
    void run() throws IOException {
        Settings settings = StatementSettings.DEFAULTS.with(connection.settings());
        if (chunkRows < 1) {
            throw ErrorCode.BAD_ARGUMENTS.exception("--chunk-rows must be at least 1");
        } else if (Collections.frequency(paths, PipeSpool.STANDARD_INPUT) > 1) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Standard input can be read once. Give - only once");
        } else if (settings.isExplicit(InsertSettings.TOKEN)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Each chunk has a token of its own. Leave out " + InsertSettings.TOKEN.name());
        }
        RemoteTable table = RemoteTable.find(connection, tableName);
        try (ProgressBar progress = new ProgressBar(err, requireNonNullElse(drawsProgress, System.console() != null));
                PipeSpool pipes = new PipeSpool(in)) {
            if (!table.deduplicates()
                    || !InsertSettings.deduplicates(settings.with(Map.of(InsertSettings.TOKEN.name(), "chunk")))) {
                progress.note(
                        "Warning: inserts into " + table.name() + " are not deduplicated, so a chunk that is sent again"
                                + " is stored again. Leave insert_deduplicate on, and give the table a dedup window");
            }
            List<FileLoad> loads = check(table, settings, pipes, progress);
            deleteStaleCheckpoints(table, loads);
            for (FileLoad load : loads) {
                String summary = load.run();
                progress.erase();
                out.println(summary);
            }
            for (FileLoad load : loads) {
                load.bookmark().remove();
            }
        }
    }

    /** Reads every file before anything is sent, so that a bad row stores nothing. */
    private List<FileLoad> check(RemoteTable table, Settings settings, PipeSpool pipes, ProgressBar progress)
            throws IOException {
        SourceFile.Options options = new SourceFile.Options(
                table.fields(),
                settings,
                format == null ? null : InputFormat.named(format),
                charset,
                chunkRows,
                CHUNK_BYTES);
        List<FileLoad> loads = new ArrayList<>();
        for (Path path : paths) {
            SourceFile file = new SourceFile(path, options, pipes);
            SourceFile.Contents contents =
                    file.read(LoadCheckpoint.Place.START, chunk -> progress.show("Checking", file, chunk));
            LoadCheckpoint checkpoint = LoadCheckpoint.of(bookmarks, table, contents.digest());
            loads.add(new FileLoad(table, file, contents, checkpoint, progress, Duration.ofSeconds(retrySeconds)));
        }
        return loads;
    }

    /** Deletes the checkpoints of a table that has been emptied since, because the rows that they count are gone. */
    private void deleteStaleCheckpoints(RemoteTable table, List<FileLoad> loads) throws IOException {
        List<LoadCheckpoint> found = loads.stream()
                .map(FileLoad::bookmark)
                .filter(LoadCheckpoint::exists)
                .toList();
        if (!found.isEmpty() && (restarts || table.isEmpty())) {
            for (LoadCheckpoint checkpoint : found) {
                checkpoint.remove();
            }
        }
    }
}
