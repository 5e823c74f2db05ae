package io.shardgate.local.client;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code backup} and {@code restore} share: copying several stores' files at once, with progress and retries. */
abstract class TransferCommand extends ClientCommand {
    private static final int MAX_STREAMS = 4;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(10);

    @Option(
            names = "--retry-seconds",
            paramLabel = "N",
            description = "How long it tries again without making progress (default: ${DEFAULT-VALUE}).")
    private long retrySeconds = 300;

    @Option(names = "--progress", negatable = true, description = "Draw a progress bar (default: on a terminal).")
    private @Nullable Boolean drawsProgress;

    interface Attempt {
        void run() throws IOException;
    }

    interface FileTask<T> {
        void run(T owner, BackupFile file) throws IOException;
    }

    TransferCommand(InputStream in, PrintStream out, PrintStream err) {
        super(in, out, err);
    }

    @SuppressWarnings("SystemConsoleNull") // Null without a terminal on 17, and again from 25 on.
    final TransferProgress newProgress(String activity) {
        return new TransferProgress(
                new ProgressBar(err, requireNonNullElse(drawsProgress, System.console() != null)), activity);
    }

    /** Repeats the attempt after each failure that can pass. An attempt must keep what earlier ones have copied. */
    final void withRetries(TransferProgress progress, Attempt attempt) throws IOException {
        Deadline end = null;
        Duration pause = FIRST_PAUSE;
        String lastReason = "";
        long mostDone = 0;
        while (true) {
            try {
                attempt.run();
                return;
            } catch (ShardgateException failure) {
                // A gateway that is not there from the start is more likely a wrong address than an outage.
                if (!failure.isTransient() || !connection.hasAnswered()) {
                    throw failure;
                }
                if (end == null || progress.doneBytes() > mostDone) {
                    mostDone = progress.doneBytes();
                    end = Deadline.after(Duration.ofSeconds(retrySeconds));
                    pause = FIRST_PAUSE;
                }
                if (end.hasPassed()) {
                    throw failure.withMessage(failure.message() + ". Run the command again to go on");
                }
                if (!failure.message().equals(lastReason)) {
                    lastReason = failure.message();
                    progress.note(lastReason + ". Trying again");
                }
                Deadline.sleep(pause);
                pause = Collections.min(List.of(pause.multipliedBy(2), MAX_PAUSE));
            }
        }
    }

    /** Runs the task on every file, one at a time for each owner. After a failure, it starts on no further file. */
    static <T> void forEachFile(List<T> owners, Function<T, List<BackupFile>> files, FileTask<T> task)
            throws IOException {
        AtomicReference<Exception> firstFailure = new AtomicReference<>();
        ExecutorService streams = Executors.newFixedThreadPool(MAX_STREAMS);
        try {
            CompletableFuture.allOf(owners.stream()
                            .map(owner -> CompletableFuture.runAsync(
                                    () -> {
                                        try {
                                            for (BackupFile file : files.apply(owner)) {
                                                if (firstFailure.get() == null) {
                                                    task.run(owner, file);
                                                }
                                            }
                                        } catch (IOException | RuntimeException failure) {
                                            firstFailure.compareAndSet(null, failure);
                                        }
                                    },
                                    streams))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } finally {
            streams.shutdown();
        }
        if (firstFailure.get() instanceof IOException failure) {
            throw failure;
        } else if (firstFailure.get() instanceof RuntimeException failure) {
            throw failure;
        }
    }

    static void warnOfUndelivered(BackupManifest manifest, TransferProgress progress) {
        if (manifest.undelivered() != null) {
            progress.warn(
                    List.of("The backup may lack rows that were undelivered when it began. " + manifest.undelivered()));
        }
    }

    /** Describes a backup's size. A table that is not Replicated counts once for each replica. */
    static String sizeOf(BackupManifest manifest) {
        List<BackupFile> files = manifest.files();
        List<BackupFile> parts = files.stream()
                .filter(file -> file.kind() != BackupFile.Kind.BLOCK_IDS)
                .toList();
        return counted(parts.stream().mapToLong(BackupFile::count).sum(), "row") + " in "
                + counted(parts.size(), "part") + ", " + TransferProgress.sizeText(BackupFile.bytesOf(files));
    }

    static String counted(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
