package io.shardgate.local.client;

import io.shardgate.block.InputBlock;
import io.shardgate.block.RowGrouping;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Sends one checked file, a chunk at a time. A chunk's token is the file's digest and its range of rows. A chunk with
 * too many partitions goes in several inserts, whose tokens also have their range of partitions.
 */
final class FileLoad {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private final RemoteTable table;
    private final SourceFile file;
    private final SourceFile.Contents contents;
    private final LoadCheckpoint checkpoint;
    private final ProgressBar progress;
    private final Duration patience;
    private LoadCheckpoint.Place place = LoadCheckpoint.Place.START;
    private long acknowledged;
    private long duplicateRows;
    private String state = "stored";

    FileLoad(
            RemoteTable table,
            SourceFile file,
            SourceFile.Contents contents,
            LoadCheckpoint checkpoint,
            ProgressBar progress,
            Duration patience) {
        this.table = table;
        this.file = file;
        this.contents = contents;
        this.checkpoint = checkpoint;
        this.progress = progress;
        this.patience = patience;
    }

    LoadCheckpoint bookmark() {
        return checkpoint;
    }

    /** Sends the file, and returns its summary line. */
    String run() throws IOException {
        place = checkpoint.read();
        acknowledged = place.rows();
        duplicateRows = acknowledged;
        if (checkpoint.exists()) {
            progress.note(file.path() + ": resuming after row " + acknowledged + ". --restart sends all of it again");
        }
        try {
            file.read(place, this::accept);
        } catch (ShardgateException failure) {
            throw failure.withMessage(failure.message() + "\n" + acknowledged + " of " + contents.rows()
                    + " rows were acknowledged. Run the same command again to go on");
        }
        contents.skipReasons().forEach(reason -> progress.note(file.path() + ": skipped. " + reason));
        String fields = String.join(", ", contents.skippedFields());
        return file.path() + ": "
                + new InsertReply(state, contents.rows(), duplicateRows, contents.skippedRows(), fields).describe();
    }

    private void accept(SourceFile.Chunk chunk) throws IOException {
        if (chunk.endRow() > place.rows()) {
            String token = "load-1-" + contents.digest() + "-" + chunk.firstRow() + "-" + chunk.endRow();
            RowGrouping partitions = table.partitionsOf(chunk.rows());
            if (place.partitions() == 0 && partitions.count() <= table.partitionLimit()) {
                send(chunk, chunk.rows(), token);
            } else {
                sendByPartitions(chunk, partitions, token);
            }
            moveTo(LoadCheckpoint.Place.after(chunk.endRow()));
        }
        progress.show("Loading", file, chunk);
    }

    /**
     * Splits a chunk by partitions. Splitting an unsorted file by rows would need an insert for every hundred rows or
     * so.
     */
    private void sendByPartitions(SourceFile.Chunk chunk, RowGrouping partitions, String token) throws IOException {
        int sentBefore = PartitionFinder.select(chunk.rows(), partitions, 0, place.partitions())
                .block()
                .rows();
        acknowledged += sentBefore;
        duplicateRows += sentBefore;
        while (place.partitions() < partitions.count()) {
            int from = place.partitions();
            int to = Math.min(partitions.count(), from + table.partitionLimit());
            send(chunk, PartitionFinder.select(chunk.rows(), partitions, from, to), token + "-" + from + "-" + to);
            moveTo(new LoadCheckpoint.Place(
                    chunk.firstRow(), chunk.rows().block().rows(), to));
        }
    }

    private void send(SourceFile.Chunk chunk, InputBlock rows, String token) throws IOException {
        InsertReply reply = sendUntilAnswered(table.insert(rows, token));
        if (reply.isConflict()) {
            progress.note(file.path() + ": rows " + (chunk.firstRow() + 1) + " to " + chunk.endRow()
                    + " were loaded before with other values, which stay");
        }
        state = reply.isQueued() ? reply.state() : state;
        duplicateRows += reply.duplicateRows();
        acknowledged += rows.block().rows();
    }

    private void moveTo(LoadCheckpoint.Place next) throws IOException {
        place = next;
        checkpoint.moveTo(next);
    }

    private InsertReply sendUntilAnswered(HttpRequest request) throws IOException {
        Deadline deadline = Deadline.after(patience);
        for (Duration pause = FIRST_PAUSE; ; pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE))) {
            Duration wait = pause;
            try {
                HttpResponse<InputStream> response = table.connection().send(request);
                response.body().close();
                return InsertReply.of(response.headers())
                        .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS.exception("The answer is not that of a gateway"));
            } catch (ShardgateException failure) {
                if (failure.retryAfter().isPresent()) {
                    // A quota only sets the load's pace, so waiting for it uses up no patience.
                    wait = failure.retryAfter().get();
                    deadline = Deadline.after(patience.plus(wait));
                    progress.note("Waiting: " + failure.message());
                } else if (!failure.isTransient() || deadline.hasPassed()) {
                    throw failure;
                } else {
                    progress.note("Trying again: " + failure.message());
                }
            }
            try {
                Thread.sleep(wait.toMillis());
            } catch (InterruptedException interrupt) {
                throw Deadline.interrupted(interrupt);
            }
        }
    }
}
