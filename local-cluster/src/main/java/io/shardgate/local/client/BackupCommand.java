package io.shardgate.local.client;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.BackupSource;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code ./shardgate backup}. */
@Command(
        name = "backup",
        description = "Copy a database to a folder, while inserts go on. A second run copies only new parts.")
public final class BackupCommand extends TransferCommand {
    private static final String ROUTE = "/api/v1/backups";
    private static final Duration RENEWAL_PERIOD = BackupSource.LEASE.dividedBy(6);

    @Parameters(index = "0", paramLabel = "DATABASE", description = "The database.")
    private String database = "";

    @Parameters(
            index = "1",
            paramLabel = "FOLDER",
            description = "A new folder, or one whose backup is to be brought up to date.")
    private Path path = Path.of("");

    @Option(
            names = "--skip-undelivered",
            description = "Go on without the rows that are parked, or queued at a gateway that is down.")
    private boolean skipsUndelivered;

    private final AtomicLong copiedFiles = new AtomicLong();
    private final AtomicLong copiedBytes = new AtomicLong();

    public BackupCommand() {
        this(System.in, System.out, System.err);
    }

    public BackupCommand(InputStream in, PrintStream out, PrintStream err) {
        super(in, out, err);
    }

    @Override
    void run() throws IOException {
        try (BackupFolder folder = BackupFolder.forWriting(path)) {
            Optional<BackupManifest> last = lastBackupIn(folder);
            if (last.isPresent() && !last.get().database().name().equals(database)) {
                throw ErrorCode.BAD_ARGUMENTS.exception(path + " holds a backup of "
                        + last.get().database().name() + ". Give each database a folder of its own");
            }
            try (TransferProgress progress = newProgress("Copying")) {
                withRetries(progress, () -> takeSnapshot(folder, last, progress));
            }
            out.printf(
                    Locale.ROOT,
                    "Backed up %s to %s: %s. Copied %s, %s.%n",
                    database,
                    path,
                    sizeOf(folder.manifest().orElseThrow()),
                    counted(copiedFiles.get(), "new file"),
                    TransferProgress.sizeText(copiedBytes.get()));
        }
    }

    /** A damaged manifest may be all that is left of another database or cluster, so only an operator gives it up. */
    private static Optional<BackupManifest> lastBackupIn(BackupFolder folder) throws IOException {
        try {
            return folder.manifest();
        } catch (ShardgateException failure) {
            throw failure.code() == ErrorCode.CORRUPTED_DATA
                    ? failure.withMessage(
                            failure.message() + ". To take a new backup in this folder, delete the manifest")
                    : failure;
        }
    }

    private void takeSnapshot(BackupFolder folder, Optional<BackupManifest> last, TransferProgress progress)
            throws IOException {
        BackupManifest manifest;
        Map<String, String> parameters =
                Map.of("database", database, "skipUndelivered", Boolean.toString(skipsUndelivered));
        try (InputStream answer = connection.call("POST", ROUTE, parameters)) {
            manifest = BackupManifest.read(answer);
        }
        ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor();
        try {
            long period = RENEWAL_PERIOD.toMillis();
            var unused = renewals.scheduleWithFixedDelay(
                    () -> updateLease("PUT", manifest), period, period, TimeUnit.MILLISECONDS);
            last.ifPresent(earlier -> checkMayReplace(earlier, manifest));
            progress.warn(manifest.warnings());
            warnOfUndelivered(manifest, progress);
            folder.retain(Stream.concat(last.stream(), Stream.of(manifest)).toList());
            progress.begin(0, BackupFile.bytesOf(manifest.files()));
            forEachFile(manifest.stores(), StoreSnapshot::files, (store, file) -> {
                if (folder.hasIntact(file)) {
                    progress.add(file.bytes());
                } else {
                    download(manifest, store, file, folder, progress);
                }
            });
            folder.commit(manifest);
        } finally {
            renewals.shutdownNow();
            updateLease("DELETE", manifest);
        }
    }

    /** A new cluster or an emptied database may still be waiting to be restored from this very folder. */
    private void checkMayReplace(BackupManifest last, BackupManifest next) {
        boolean isOtherCluster = !last.cluster().equals(next.cluster());
        if (isOtherCluster || (next.files().isEmpty() && !last.files().isEmpty())) {
            throw ErrorCode.BAD_ARGUMENTS.exception(path + " holds a backup "
                    + (isOtherCluster ? "of another cluster" : "with rows, and the database has none now")
                    + ". It is not replaced. Restore it, move it away, or choose another folder");
        }
    }

    private void download(
            BackupManifest manifest,
            StoreSnapshot store,
            BackupFile file,
            BackupFolder folder,
            TransferProgress progress)
            throws IOException {
        Map<String, String> where =
                Map.of("shard", Integer.toString(store.shard()), "replica", store.replica(), "path", file.path());
        try (InputStream content = connection.call("GET", ROUTE + "/" + manifest.id() + "/file", where)) {
            folder.store(file, progress.counting(content));
        } catch (ShardgateException failure) {
            // The replica has checked its copy, so the file was cut off or damaged on its way.
            throw failure.code() == ErrorCode.CHECKSUM_DOESNT_MATCH ? failure.withKind(ErrorKind.UNAVAILABLE) : failure;
        }
        copiedFiles.incrementAndGet();
        copiedBytes.addAndGet(file.bytes());
    }

    private void updateLease(String method, BackupManifest manifest) {
        try {
            connection
                    .send(connection
                            .request(ROUTE + "/" + manifest.id(), Map.of())
                            .method(method, HttpRequest.BodyPublishers.noBody())
                            .timeout(RENEWAL_PERIOD)
                            .build())
                    .body()
                    .close();
        } catch (IOException | ShardgateException unanswered) {
            // A lease that is not ended runs out. If one runs out too early, the next download fails and says so.
        }
    }
}
