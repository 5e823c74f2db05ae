package io.shardgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.compression.Compression;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.insert.InsertBody;
import io.shardgate.interpreter.Session;
import io.shardgate.settings.Setting;
import io.shardgate.sql.parser.ScriptReader;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A request to {@code /}. It sorts the parameters of the URL or form into those of the HTTP interface, settings, and
 * query parameters ({@code param_NAME}).
 */
public final class ClickHouseRequest {
    private static final Setting<Long> CLIENT_REVISION = Setting.count("client_protocol_version", 0, "");
    private static final Set<String> PROTOCOL_PARAMETERS = Set.of(
            "query",
            "database",
            "default_format",
            "query_id",
            "session_id",
            "session_timeout",
            "session_check",
            "close_session",
            "user",
            "password",
            "quota_key",
            "compress",
            "decompress",
            "buffer_size",
            "wait_end_of_query",
            "stacktrace",
            CLIENT_REVISION.name());

    private final HttpServletRequest request;
    private final MultipartFields form;
    private final Map<String, String> protocol = new HashMap<>();
    private final Map<String, String> settings = new HashMap<>();
    private final Map<String, String> ownParameters = new HashMap<>();

    /** The request's own parameters and the session's. The script's reader sees each change. */
    private final Map<String, String> parameters = new HashMap<>();

    public ClickHouseRequest(HttpServletRequest request) {
        this.request = request;
        Map<String, String> given = QueryString.parse(request);
        form = ContentHeaders.isMultipart(request) ? MultipartFields.read(request) : MultipartFields.NONE;
        // As in ClickHouse, a form's query goes on from the URL's.
        form.fields()
                .forEach((name, value) ->
                        given.merge(name, value, (url, own) -> name.equals("query") ? url + own : own));
        given.forEach((name, value) -> {
            if (name.startsWith(Session.PARAMETER_PREFIX)) {
                ownParameters.put(name.substring(Session.PARAMETER_PREFIX.length()), value);
            } else {
                (PROTOCOL_PARAMETERS.contains(name) ? protocol : settings).put(name, value);
            }
        });
    }

    public HttpServletRequest servletRequest() {
        return request;
    }

    public MultipartFields form() {
        return form;
    }

    /** The parameters that are neither the interface's own nor query parameters. Nothing has checked them yet. */
    public Map<String, String> settings() {
        return Collections.unmodifiableMap(settings);
    }

    /** The values of the placeholders, after {@link #takeParametersOf}. */
    public Map<String, String> queryParameters() {
        return Collections.unmodifiableMap(parameters);
    }

    /** The part of the SQL that is not in the body. */
    public String query() {
        return protocol.getOrDefault("query", "");
    }

    public Optional<String> database() {
        return find("database", "X-ClickHouse-Database");
    }

    public SpooledRequestBody receiveBody(RequestBodyReceiver receiver) throws IOException {
        return receiver.receiveScript(request, compressions(), queryId(), query());
    }

    /** Returns the compressions of the body, in the order in which they must be decoded. */
    private List<Compression> compressions() {
        List<Compression> compressions = new ArrayList<>(ContentHeaders.compressions(request));
        if (isOn("decompress")) {
            compressions.add(Compression.BLOCKS);
        }
        return compressions;
    }

    boolean wantsCompressedBlocks() {
        return isOn("compress");
    }

    Optional<Compression> acceptedEncoding() {
        return ContentHeaders.accepted(request);
    }

    InsertBody body(InputStream data, SpooledRequestBody received) {
        long bytes = received.bytes();
        long withQuery = bytes < 0 ? bytes : bytes + query().length();
        return new InsertBody(
                data, withQuery, ContentHeaders.charset(request), parameters, received.files(), received.isAdmitted());
    }

    public boolean isReadOnly() {
        return !request.getMethod().equals("POST");
    }

    boolean isPing() {
        return isReadOnly() && !protocol.containsKey("query");
    }

    /** Returns the script. As in ClickHouse, its text is the {@code query} parameter, a newline, and then the body. */
    public ScriptReader script(InputStream body, int maxStatementBytes) {
        String query = query();
        if (query.isEmpty()) {
            return new ScriptReader(body, parameters, maxStatementBytes);
        }
        byte[] line = (query.endsWith("\n") ? query : query + "\n").getBytes(UTF_8);
        return new ScriptReader(
                new SequenceInputStream(new ByteArrayInputStream(line), body), parameters, maxStatementBytes);
    }

    /** Call this before the body is received, so that the session cannot expire during a slow upload. */
    public <S> SessionStore<S>.Handle openSession(SessionStore<S> sessions, Object owner, S initial) {
        return sessions.open(
                owner, initial, protocol.get("session_id"), protocol.get("session_timeout"), isOn("session_check"));
    }

    /** Returns the session with this request's database and settings, which override the stored ones. */
    Session applyTo(Session stored) {
        return (isReadOnly() ? stored.readOnly() : stored)
                .withDatabase(database().orElse(stored.database()))
                .withSettings(settings);
    }

    /** As in ClickHouse, a parameter that {@code SET} has given overrides the URL's. */
    public void takeParametersOf(Map<String, String> ofSession) {
        parameters.clear();
        parameters.putAll(ownParameters);
        parameters.putAll(ofSession);
    }

    public boolean closesSession() {
        return isOn("close_session");
    }

    String defaultFormat() {
        return find("default_format", "X-ClickHouse-Format").orElse("TabSeparated");
    }

    /** The layout of results in Native. As in ClickHouse, the blocks of an insert are always plain. */
    NativeRevision resultRevision() {
        return NativeRevision.agreedWith(CLIENT_REVISION.parse(protocol.getOrDefault(CLIENT_REVISION.name(), "0")));
    }

    public Optional<String> queryId() {
        return find("query_id", "X-ClickHouse-Query-Id");
    }

    private Optional<String> find(String parameter, String header) {
        String value = protocol.containsKey(parameter) ? protocol.get(parameter) : HeaderText.read(request, header);
        return value == null || value.isEmpty() ? Optional.empty() : Optional.of(value);
    }

    private boolean isOn(String parameter) {
        String value = protocol.get(parameter);
        return value != null && Setting.flag(parameter, false, "").parse(value);
    }
}
