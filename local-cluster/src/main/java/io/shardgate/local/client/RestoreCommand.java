package io.shardgate.local.client;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.RestoreId;
import io.shardgate.backup.RestorePlan;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.SequenceInputStream;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code ./shardgate restore}. */
@Command(name = "restore", description = "Restore a backup's database. Safe to run again after an interruption.")
public final class RestoreCommand extends TransferCommand {
    private static final String ROUTE = "/api/v1/restores";

    @Parameters(index = "0", paramLabel = "FOLDER", description = "A folder that the command backup has written.")
    private Path path = Path.of("");

    @Option(names = "--check", description = "Only check the folder's checksums. This needs no cluster.")
    private boolean onlyChecks;

    @Option(names = "--abandon", description = "Delete what an interrupted restore of this database has sent.")
    private boolean abandons;

    /** The restore whose files have all been sent, but whose last step has not been confirmed. */
    private @Nullable RestoreId unconfirmed;

    public RestoreCommand() {
        this(System.in, System.out, System.err);
    }

    public RestoreCommand(InputStream in, PrintStream out, PrintStream err) {
        super(in, out, err);
    }

    @Override
    void run() throws IOException {
        if (onlyChecks && abandons) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Give either --check or --abandon");
        }
        try (BackupFolder folder = BackupFolder.forReading(path)) {
            BackupManifest manifest = folder.manifest()
                    .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS.exception(path + " holds no complete backup"));
            String database = manifest.database().name();
            String subject = database + " as of " + manifest.time().truncatedTo(ChronoUnit.SECONDS);
            if (abandons) {
                connection.call("DELETE", ROUTE, Map.of("database", database)).close();
                out.println("No restore of " + database + " is unfinished any more.");
            } else if (onlyChecks) {
                check(folder, manifest);
                out.println("The backup of " + subject + " is intact: " + sizeOf(manifest) + ".");
            } else {
                restore(folder, manifest);
                out.println("Restored " + subject + ": " + sizeOf(manifest) + ".");
            }
        }
    }

    private void check(BackupFolder folder, BackupManifest manifest) throws IOException {
        try (TransferProgress progress = newProgress("Checking")) {
            warnOfUndelivered(manifest, progress);
            progress.begin(0, BackupFile.bytesOf(manifest.files()));
            forEachFile(manifest.stores(), StoreSnapshot::files, (store, file) -> {
                folder.checkIntact(file);
                progress.add(file.bytes());
            });
        }
    }

    private void restore(BackupFolder folder, BackupManifest manifest) throws IOException {
        for (BackupFile file : manifest.files()) {
            folder.checkPresent(file);
        }
        byte[] encoded = manifest.encode();
        try (TransferProgress progress = newProgress("Sending")) {
            warnOfUndelivered(manifest, progress);
            withRetries(progress, () -> attempt(folder, encoded, progress));
        }
    }

    /** Once the last step may have happened, the gateway is told so. It would otherwise refuse the tables as existing. */
    private void attempt(BackupFolder folder, byte[] manifest, TransferProgress progress) throws IOException {
        RestorePlan plan;
        try (InputStream answer = post(
                ROUTE,
                unconfirmed == null ? Map.of() : startOf(unconfirmed),
                HttpRequest.BodyPublishers.ofByteArray(manifest))) {
            plan = RestorePlan.FORMAT.read(answer.readAllBytes());
        }
        progress.warn(plan.warnings());
        long done =
                plan.uploads().stream().mapToLong(RestorePlan.Upload::doneBytes).sum();
        progress.begin(
                done,
                done
                        + plan.uploads().stream()
                                .mapToLong(each ->
                                        BackupFile.bytesOf(each.remainder().files()))
                                .sum());
        forEachFile(
                plan.uploads(),
                upload -> upload.remainder().files(),
                (upload, file) -> send(folder, upload, file, progress));
        unconfirmed = plan.id();
        post(ROUTE + "/finish", startOf(plan.id()), HttpRequest.BodyPublishers.ofByteArray(manifest))
                .close();
    }

    private void send(BackupFolder folder, RestorePlan.Upload upload, BackupFile file, TransferProgress progress)
            throws IOException {
        folder.checkIntact(file);
        byte[] head = upload.remainder().headFor(file);
        try (InputStream content = Files.newInputStream(folder.pathOf(file))) {
            InputStream body = new SequenceInputStream(new ByteArrayInputStream(head), progress.counting(content));
            post(
                            ROUTE + "/file",
                            Map.of("shard", Integer.toString(upload.shard()), "replica", upload.replica()),
                            HttpRequest.BodyPublishers.fromPublisher(
                                    HttpRequest.BodyPublishers.ofInputStream(() -> body), head.length + file.bytes()))
                    .close();
        } catch (ShardgateException failure) {
            // The folder's copy has just been checked, so the file was damaged on its way.
            throw failure.code() == ErrorCode.CHECKSUM_DOESNT_MATCH ? failure.withKind(ErrorKind.UNAVAILABLE) : failure;
        }
    }

    private InputStream post(String route, Map<String, String> parameters, HttpRequest.BodyPublisher body) {
        return connection.call(connection
                .request(route, parameters)
                .header("Content-Type", "application/octet-stream")
                .POST(body)
                .build());
    }

    private static Map<String, String> startOf(RestoreId restore) {
        return Map.of("start", Long.toString(restore.startMillis()));
    }
}
