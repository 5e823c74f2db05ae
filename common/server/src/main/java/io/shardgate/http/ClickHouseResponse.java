package io.shardgate.http;

import static java.util.stream.Collectors.joining;

import io.shardgate.compression.Compression;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Receipt;
import io.shardgate.insert.skipped.BadRows;
import io.shardgate.interpreter.ClientExchange;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.io.FileNameEscaper;
import io.shardgate.io.Spool;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Statement;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * The response to a request at {@code /}. It buffers the results of a script and sends nothing until the script has
 * ended, so that a late failure can still set the HTTP status.
 */
public final class ClickHouseResponse implements ClientExchange, AutoCloseable {
    /** A script may have any number of inserts, but a header has little room. */
    private static final int MAX_LOCATIONS = 10;

    private final ClickHouseRequest request;
    private final BiConsumer<Statement, Session> onSessionChange;
    private final SpooledRequestBody requestBody;

    private final long startNanos = System.nanoTime();
    private final Spool output;
    private final List<Receipt> receipts = new ArrayList<>();
    private @Nullable OutputFormat lastFormat;
    private long resultRows;

    public ClickHouseResponse(
            ClickHouseRequest request,
            BiConsumer<Statement, Session> onSessionChange,
            SpooledRequestBody requestBody,
            Path scratch) {
        this.request = request;
        this.onSessionChange = onSessionChange;
        this.requestBody = requestBody;

        output = new Spool(scratch);
    }

    @Override
    public Receipt insert(InsertService inserts, InsertRequest insert, String format, InputStream data) {
        InputFormat known = InputFormat.named(format);
        requestBody.checkIsNotTruncatedRetry();
        return inserts.fromBody(insert, known, request.body(data, requestBody));
    }

    @Override
    public void result(QueryInterpreter.Result result) throws IOException {
        lastFormat = OutputFormat.named(result.format().isEmpty() ? request.defaultFormat() : result.format());
        resultRows += lastFormat.write(result.rows(), output, result.settings(), request.resultRevision());
    }

    @Override
    public void inserted(Receipt receipt) {
        receipts.add(receipt);
    }

    @Override
    public void sessionChanged(Statement statement, Session changed) {
        onSessionChange.accept(statement, changed);
    }

    /** Adds a result that another server has formatted. */
    public void append(InputStream formatted) throws IOException {
        formatted.transferTo(output);
    }

    public void send(HttpServletResponse response, Settings settings) throws IOException {
        if (!response.containsHeader("X-ClickHouse-Timezone")) {
            response.setHeader("X-ClickHouse-Timezone", "UTC");
        }
        response.setHeader("X-ClickHouse-Summary", summary());
        if (!receipts.isEmpty()) {
            describeInserts(response);
        }
        if (lastFormat != null) {
            response.setContentType(lastFormat.contentType());
            response.setHeader("X-ClickHouse-Format", lastFormat.formatName());
        }
        Optional<Compression> encoding =
                settings.get(FormatSettings.HTTP_COMPRESSION) ? request.acceptedEncoding() : Optional.empty();
        if (output.size() == 0 || (encoding.isEmpty() && !request.wantsCompressedBlocks())) {
            response.setContentLengthLong(output.size());
            output.copyTo(response.getOutputStream());
            return;
        }
        encoding.ifPresent(chosen -> response.setHeader(HttpHeaders.CONTENT_ENCODING, chosen.toString()));
        try (OutputStream encoded = encoding.isEmpty()
                        ? response.getOutputStream()
                        : encoding.get().compress(response.getOutputStream());
                OutputStream plain = request.wantsCompressedBlocks() ? Compression.BLOCKS.compress(encoded) : encoded) {
            output.copyTo(plain);
        }
    }

    @Override
    public void close() throws IOException {
        output.close();
    }

    private String summary() {
        return "{\"written_rows\":\"" + sum(Receipt::rows) + "\",\"result_rows\":\"" + resultRows
                + "\",\"result_bytes\":\"" + output.size() + "\",\"elapsed_ns\":\"" + (System.nanoTime() - startNanos)
                + "\"}";
    }

    /** Adds Shardgate's own headers, for the facts that {@code X-ClickHouse-Summary} has no field for. */
    private void describeInserts(HttpServletResponse response) {
        Receipt.State state = receipts.get(0).state();
        Set<String> skipped = new LinkedHashSet<>();
        for (Receipt receipt : receipts) {
            state = state.and(receipt.state());
            skipped.addAll(receipt.skippedFields());
        }
        response.setHeader("X-Shardgate-State", state.toString());
        setUnlessZero(response, "X-Shardgate-Duplicate-Rows", sum(Receipt::duplicateRows));
        setUnlessZero(response, "X-Shardgate-Skipped-Rows", sum(Receipt::skippedRows));
        if (sum(Receipt::skippedRows) > 0) {
            describeBadRows(response);
        }
        if (!skipped.isEmpty()) {
            response.setHeader(
                    "X-Shardgate-Skipped-Fields",
                    HeaderText.shortened(
                            skipped.stream().map(FileNameEscaper::escape).collect(joining(","))));
        }
    }

    private void describeBadRows(HttpServletResponse response) {
        List<BadRows> bad =
                receipts.stream().map(Receipt::badRows).filter(Objects::nonNull).toList();
        setUnlessZero(
                response,
                "X-Shardgate-Not-Kept-Rows",
                bad.stream().mapToLong(each -> each.rows() - each.keptRows()).sum());
        String locations = bad.stream()
                .map(BadRows::location)
                .filter(Objects::nonNull)
                .limit(MAX_LOCATIONS)
                .collect(joining(","));
        if (!locations.isEmpty()) {
            response.setHeader("X-Shardgate-Skipped-Location", locations);
        }
    }

    private static void setUnlessZero(HttpServletResponse response, String header, long count) {
        if (count > 0) {
            response.setHeader(header, Long.toString(count));
        }
    }

    private long sum(ToLongFunction<Receipt> count) {
        long sum = 0;
        for (Receipt receipt : receipts) {
            sum += count.applyAsLong(receipt);
        }
        return sum;
    }
}
