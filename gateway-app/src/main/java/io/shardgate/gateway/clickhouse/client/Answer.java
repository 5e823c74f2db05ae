package io.shardgate.gateway.clickhouse.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.client.NoResponseException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * What came back from a ClickHouse address. The status alone says little: ClickHouse may report an error after a 200,
 * and a proxy in front of it may send any status.
 *
 * @param hasClickHouseHeaders whether it has a header that ClickHouse sends with each result
 */
record Answer(String who, int status, boolean hasClickHouseHeaders, String body) {
    private static final int MAX_BODY_BYTES = 256 << 20;
    private static final int MAX_MESSAGE_LENGTH = 2000;
    private static final Pattern ERROR =
            Pattern.compile("Code: (\\d{1,9})[.,] (?:e\\.displayText\\(\\) = )?(?:DB::\\w*Exception: )?");
    private static final ObjectReader JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build()
            .readerFor(Document.class);

    /** A result in the format {@code JSON}. */
    record Document(
            @Nullable List<Map<String, Object>> data,
            @Nullable String exception) {}

    static Answer read(String who, ClassicHttpResponse response) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        HttpEntity entity = response.getEntity();
        try {
            if (entity != null) {
                InputStream in = entity.getContent();
                byte[] buffer = new byte[8192];
                for (int count; (count = in.read(buffer)) >= 0; ) {
                    body.write(buffer, 0, count);
                    if (body.size() > MAX_BODY_BYTES) {
                        throw new IOException("The answer is longer than " + MAX_BODY_BYTES + " bytes");
                    }
                }
            }
        } catch (IOException cut) {
            // After an error that follows a 200, ClickHouse breaks the connection on purpose.
            if (!body.toString(UTF_8).contains("__exception__")) {
                throw cut;
            }
        }
        boolean hasHeaders = response.containsHeader("X-ClickHouse-Summary")
                || response.containsHeader("X-ClickHouse-Query-Id")
                || response.containsHeader("X-ClickHouse-Exception-Code");
        return new Answer(who, response.getCode(), hasHeaders, body.toString(UTF_8));
    }

    /** Returns only if this is ClickHouse's confirmation of an insert. */
    void requireConfirmation() throws ClickHouseException, NoResponseException {
        if (status != 200 || !hasClickHouseHeaders || !body.isBlank()) {
            throw errorIn(body);
        }
    }

    List<Row> rows() throws ClickHouseException, NoResponseException {
        if (status == 200 && hasClickHouseHeaders && body.isEmpty()) {
            return List.of();
        }
        Document document;
        try {
            document = JSON.readValue(body);
        } catch (JacksonException notJson) {
            throw errorIn(body.substring(Math.max(0, body.indexOf("__exception__"))));
        }
        if (document == null || document.data() == null || document.exception() != null || status != 200) {
            throw errorIn(document == null || document.exception() == null ? body : document.exception());
        }
        document.data().forEach(values -> values.values().removeIf(Objects::isNull));
        return document.data().stream().map(Row::new).toList();
    }

    private ClickHouseException errorIn(String text) throws NoResponseException {
        Matcher error = ERROR.matcher(text);
        if (!error.find() || (!hasClickHouseHeaders && error.start() > 0)) {
            throw new NoResponseException(
                    NoResponseException.Kind.CUT_OFF,
                    "No answer from " + who + ": the response, with HTTP status " + status + ", is not ClickHouse's",
                    null);
        }
        String message = text.substring(error.end());
        if (message.length() > MAX_MESSAGE_LENGTH) {
            // The end says whether a view has failed, in which case the table may have kept the rows.
            message = message.substring(0, MAX_MESSAGE_LENGTH / 2) + " ... "
                    + message.substring(message.length() - MAX_MESSAGE_LENGTH / 2);
        }
        // The trailer of an error that follows a 200 starts on a new line, with the message's length.
        return new ClickHouseException(
                Integer.parseInt(error.group(1)),
                message.replaceFirst("\\R\\d+ \\w+\\R__exception__\\s*$", "").strip());
    }
}
