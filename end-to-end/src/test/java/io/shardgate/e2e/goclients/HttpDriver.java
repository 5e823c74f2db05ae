package io.shardgate.e2e.goclients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.local.SqlClient;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.WireBlock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** clickhouse-go over HTTP. Results have the layout of its revision, and inserts the plain one. */
final class HttpDriver implements GoDriver {
    private final SqlClient client;
    private final @Nullable Compression compression;
    private final Map<String, String> parameters;

    HttpDriver(URI server, @Nullable Compression compression, String database, Map<String, String> settings)
            throws IOException {
        this.compression = compression;
        client = new SqlClient(server);
        parameters = new HashMap<>(settings);
        parameters.putAll(
                Map.of("database", database, "default_format", "Native", "client_protocol_version", "" + REVISION));
        if (compression == Compression.BLOCKS) {
            parameters.put("compress", "1");
        }
        Answer hello = send("SELECT displayName(), version(), revision(), timezone()", Map.of());
        assertThat(hello.orThrow().columns())
                .containsExactly("displayName() String", "version() String", "revision() UInt32", "timezone() String");
        // The driver decodes every later reply by the revision that it reads here.
        assertThat(hello.rows()).singleElement().asString().endsWith("\t" + REVISION + "\tUTC");
        assertThat(send("SELECT 1", Map.of()).columns()).containsExactly("1 UInt8");
    }

    @Override
    public Answer send(String sql, Map<String, String> options) throws IOException {
        HttpRequest.Builder request = request(options).POST(BodyPublishers.ofString(sql));
        return answerTo(compression == Compression.GZIP ? request.header("Accept-Encoding", "gzip") : request);
    }

    @Override
    public Answer sendBatch(String table, List<String> columns, List<? extends List<?>> rows) throws IOException {
        Answer description = send("DESCRIBE TABLE " + table, Map.of());
        if (description.code() != 0) {
            return description;
        }
        assertThat(description.columns()).hasSize(7).allMatch(column -> column.endsWith(" String"));
        Map<String, String> types = new LinkedHashMap<>();
        description.rows().stream()
                .map(row -> row.split("\t", -1))
                .filter(row -> !row[2].matches("MATERIALIZED|ALIAS"))
                .forEach(row -> types.put(row[0], row[1]));
        List<String> header = (columns.isEmpty() ? types.keySet() : columns)
                .stream().map(name -> name + " " + types.get(name)).toList();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (OutputStream out = compression == null ? body : compression.compress(body)) {
            out.write(new WireBlock(header, rows).toBytes(0));
        }
        Map<String, String> options = new HashMap<>(Map.of("query", GoDriver.insertInto(table, columns)));
        if (compression == Compression.BLOCKS) {
            options.put("decompress", "1");
        }
        // The driver writes the block into a pipe, so the request is chunked.
        HttpRequest.Builder request = request(options)
                .header("Content-Type", "application/octet-stream")
                .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body.toByteArray())));
        return answerTo(compression == Compression.GZIP ? request.header("Content-Encoding", "gzip") : request);
    }

    @Override
    public void close() {}

    private HttpRequest.Builder request(Map<String, String> options) {
        Map<String, String> all = new HashMap<>(parameters);
        all.putAll(options);
        return client.request(all.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
                .collect(joining("&", "/?", "")));
    }

    private Answer answerTo(HttpRequest.Builder request) throws IOException {
        HttpResponse<byte[]> response = client.send(request, HttpResponse.BodyHandlers.ofByteArray());
        if (response.statusCode() != 200) {
            long code = response.headers()
                    .firstValueAsLong("X-ClickHouse-Exception-Code")
                    .orElseThrow();
            return new Answer(List.of(), List.of(), List.of(), 0, (int) code, new String(response.body(), UTF_8));
        }
        InputStream blocks = new ByteArrayInputStream(plainBodyOf(response));
        List<String> columns = List.of();
        List<String> rows = new ArrayList<>();
        while (blocks.available() > 0) {
            WireBlock block = WireBlock.read(blocks, REVISION);
            columns = block.columns();
            rows.addAll(block.lines());
        }
        return new Answer(List.of(), columns, rows, 0, 0, "");
    }

    private byte[] plainBodyOf(HttpResponse<byte[]> response) throws IOException {
        boolean isCompressed = compression == Compression.BLOCKS
                || response.headers().firstValue("Content-Encoding").isPresent();
        if (!isCompressed || response.body().length == 0) {
            return response.body();
        }
        try (InputStream plain =
                compression.decompress(new ByteArrayInputStream(response.body()), new MemoryBudget(Long.MAX_VALUE))) {
            return plain.readAllBytes();
        }
    }
}
