package io.shardgate.local.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code ./shardgate sql}. */
@Command(name = "sql", description = "Run SQL and print its result as a table.")
public final class SqlCommand extends ClientCommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "QUERY",
            description =
                    "One or more statements (default: standard input). A last INSERT without data takes it from standard input.")
    private @Nullable String query;

    @Option(names = "--format", paramLabel = "FORMAT", description = "The result's format (default: PrettyCompact).")
    private String format = "PrettyCompact";

    @Option(names = "--param", paramLabel = "NAME=VALUE", description = "The value of {NAME:Type}. May be repeated.")
    private Map<String, String> values = new LinkedHashMap<>();

    public SqlCommand() {
        this(System.in, System.out, System.err);
    }

    public SqlCommand(InputStream in, PrintStream out, PrintStream err) {
        super(in, out, err);
    }

    @Override
    void run() throws IOException {
        Map<String, String> parameters = new LinkedHashMap<>(Map.of("default_format", format));
        values.forEach((name, value) -> parameters.put("param_" + name, value));
        HttpResponse<InputStream> response =
                connection.send(connection.request(parameters).POST(body()).build());
        try (InputStream result = response.body()) {
            result.transferTo(out);
        }
        out.flush();
        InsertReply.of(response.headers()).map(InsertReply::describe).ifPresent(err::println);
    }

    private HttpRequest.BodyPublisher body() throws IOException {
        HttpRequest.BodyPublisher piped = HttpRequest.BodyPublishers.ofInputStream(() -> in);
        if (query == null) {
            return piped;
        }
        // After a semicolon, the server would look for another statement and not for rows.
        int end = query.length();
        while (end > 0 && (query.charAt(end - 1) == ';' || Character.isWhitespace(query.charAt(end - 1)))) {
            end--;
        }
        String open = query.substring(0, end) + "\n";
        return awaitsData(open)
                ? HttpRequest.BodyPublishers.concat(HttpRequest.BodyPublishers.ofString(open, UTF_8), piped)
                : HttpRequest.BodyPublishers.ofString(query, UTF_8);
    }

    /**
     * Whether the SQL ends in an insert that lacks its rows. Only then is standard input read, since it may otherwise
     * belong to the script around this command.
     */
    private boolean awaitsData(String sql) throws IOException {
        ScriptReader script =
                new ScriptReader(new ByteArrayInputStream(sql.getBytes(UTF_8)), values, Integer.MAX_VALUE);
        boolean lacksData = false;
        try {
            while (script.hasNext()) {
                lacksData = isInsert(script) && new String(script.data().readAllBytes(), UTF_8).isBlank();
            }
        } catch (ShardgateException malformed) {
            // The server reports the syntax error, and says which statements ran before it.
            return false;
        }
        return lacksData;
    }

    /** Reads the next statement. One that our parser cannot read may still be one that ClickHouse runs. */
    private static boolean isInsert(ScriptReader script) {
        try {
            return script.next() instanceof Statement.InsertData;
        } catch (ShardgateException unreadable) {
            return false;
        }
    }
}
