package io.shardgate.http;

import static java.util.Objects.requireNonNull;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Producer;
import io.shardgate.insert.Receipt;
import io.shardgate.schema.Table;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the REST insert, {@code POST /api/v1/tables/DATABASE/TABLE/rows}. */
@RestController
public class RestInsertController {
    private final InsertService inserts;
    private final RequestBodyReceiver receiver;
    private final ClusterView cluster;
    private final InsertGuard guard;
    private final RequestTracking tracking;

    RestInsertController(
            InsertService inserts,
            RequestBodyReceiver receiver,
            ClusterView cluster,
            InsertGuard guard,
            RequestTracking tracking) {
        this.tracking = tracking;
        this.guard = guard;
        this.cluster = cluster;
        this.inserts = inserts;
        this.receiver = receiver;
    }

    @PostMapping("/api/v1/tables/{database}/{table}/rows")
    ResponseEntity<Receipt> insert(
            @PathVariable String database, @PathVariable String table, HttpServletRequest request) throws IOException {
        TableName name = new TableName(database, table);
        return tracking.trackInsert(request, name, tracker -> {
            ResponseEntity<Receipt> reply = store(name, request);
            tracker.wrote(requireNonNull(reply.getBody()).rows());
            tracker.succeeded();
            return reply;
        });
    }

    private ResponseEntity<Receipt> store(TableName name, HttpServletRequest request) throws IOException {
        if (ContentHeaders.isMultipart(request)) {
            throw ErrorCode.UNKNOWN_FORMAT
                    .exception("The request is a form. Send the rows as the whole body, as curl --data-binary does")
                    .withKind(ErrorKind.UNSUPPORTED_ENCODING);
        }
        Map<String, String> parameters = QueryString.parse(request);
        parameters.remove("user");
        parameters.remove("password");
        InputFormat format = formatOf(parameters.remove("format"), request.getContentType());
        String key = HeaderText.read(request, "Idempotency-Key");
        if (key != null && !key.equals(parameters.computeIfAbsent(InsertSettings.TOKEN.name(), setting -> key))) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Idempotency-Key and " + InsertSettings.TOKEN.name() + " differ. Give one of them");
        }
        Settings settings = StatementSettings.DEFAULTS.with(parameters);
        ReadOnlyMode.checkWritable(settings);
        Producer producer = new Producer(RequestUser.of(request), request.getRemoteAddr());
        InsertRequest insert =
                new InsertRequest(name, columnsOf(name, format, settings), settings, true, key != null, producer);
        guard.check(request, insert);
        try (SpooledRequestBody received = receiver.receiveRows(request, ContentHeaders.compressions(request))) {
            InputStream rows = received.open();
            InsertBody body = new InsertBody(
                    rows,
                    received.bytes(),
                    ContentHeaders.charset(request),
                    Map.of(),
                    received.files(),
                    received.isAdmitted());
            Receipt receipt = inserts.fromBody(insert, format, body);
            ResponseEntity.BodyBuilder reply = receipt.state() == Receipt.State.QUEUED
                    ? ResponseEntity.accepted().location(URI.create("/api/v1/inserts/" + receipt.id()))
                    : ResponseEntity.ok();
            // The receipt is JSON whatever Accept says. The rows have been taken, and a 406 would deny that.
            return reply.contentType(MediaType.APPLICATION_JSON).body(receipt);
        }
    }

    /** A request has no column list, so one is made for a table with EPHEMERAL columns, which need to be listed. */
    private List<String> columnsOf(TableName name, InputFormat format, Settings settings) {
        Table table = cluster.schema().tables().get(name);
        return table != null && table.columns().hasEphemeral()
                ? table.columns().implicitColumnList(format.namesColumns(settings))
                : List.of();
    }

    private static InputFormat formatOf(@Nullable String name, @Nullable String contentType) {
        if (name != null) {
            return InputFormat.named(name);
        }
        return Optional.ofNullable(contentType)
                .flatMap(InputFormat::ofMediaType)
                .orElseThrow(() -> ErrorCode.UNKNOWN_FORMAT
                        .exception("The rows' format is not known from Content-Type: " + contentType
                                + ". Send application/x-ndjson,"
                                + " application/json, text/csv, text/tab-separated-values or"
                                + " application/vnd.apache.parquet, or add format= to the URL")
                        .withKind(ErrorKind.UNSUPPORTED_ENCODING));
    }
}
