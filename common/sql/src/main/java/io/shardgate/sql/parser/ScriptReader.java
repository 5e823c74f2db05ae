package io.shardgate.sql.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the statements of a request one at a time. It stops after the head of an INSERT, since what follows is data. A
 * failure of the stream is thrown as an {@link UncheckedIOException}.
 */
public final class ScriptReader {

    private static final int PEEK_MARGIN = 4;
    private static final int MAX_CACHED_LENGTH = 16 * 1024;

    /**
     * Caches parsed INSERT heads. Producers send the same few heads again and again, and parsing one costs more than
     * reading a small insert's rows.
     */
    private static final Cache<String, Statement> HEADS = Caffeine.newBuilder()
            .maximumWeight(1 << 20)
            .weigher((String text, Statement statement) -> text.length())
            .executor(Runnable::run)
            .build();

    private final LookaheadInputStream input;
    private final Map<String, String> parameters;
    private final int maxStatementBytes;
    private final QuoteAndCommentTracker tracker = new QuoteAndCommentTracker();

    /**
     * Holds the current statement and the comments before it, so that errors give the line numbers that its author
     * sees.
     */
    private byte[] text = new byte[128];

    private int length;
    private String lastText = "";
    private @Nullable InputStream data;

    /** @param parameters the values of {@code {name:Type}} placeholders, escaped as in TabSeparated */
    public ScriptReader(InputStream input, Map<String, String> parameters, int maxStatementBytes) {
        this.maxStatementBytes = maxStatementBytes;
        this.input = new LookaheadInputStream(input);
        this.parameters = parameters;
    }

    /** Whether another statement follows. It skips what is left unread of the last statement's data. */
    public boolean hasNext() {
        try {
            return skipData() && skipToStatement();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the next statement, or null after the last. */
    public @Nullable Statement next() {
        return next(bytes -> {});
    }

    /**
     * Returns the next statement, or null after the last.
     *
     * @param reserveHeap is called with the bytes of heap that parsing may take, before the statement is parsed
     */
    public @Nullable Statement next(LongConsumer reserveHeap) {
        lastText = "";
        if (!hasNext()) {
            return null;
        }
        try {
            boolean isHead = readStatement();
            reserveHeap.accept(SqlParser.heapFor(length));
            lastText = takeText();
            Statement statement = parse(lastText, isHead);
            if (statement instanceof Statement.InsertData insert) {
                data = insert.format().equalsIgnoreCase("Values") ? new ValuesInputStream(input) : restAfterFormat();
            }
            return statement;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Returns a byte of the statement that {@link #hasNext()} has found, or -1 past the end of the script. It consumes
     * nothing, so a caller can look at a statement before it decides between {@link #next()} and {@link #nextUnparsed}.
     */
    public int peek(int offset) {
        // A caller may need to see a few bytes past the end of the longest statement.
        if (offset - PEEK_MARGIN > maxStatementBytes) {
            throw tooLong();
        }
        try {
            return input.peek(offset);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Consumes the next statement without parsing it, and returns its text. The caller has found its length. */
    public byte[] nextUnparsed(int bytes) {
        length = 0;
        try {
            return input.readNBytes(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The SQL that {@link #next()} has last parsed or refused, without an insert's rows. It is empty if it could not be read. */
    public String lastText() {
        return lastText;
    }

    /** Returns the rows of the {@link Statement.InsertData} that {@link #next()} has just returned. */
    public InputStream data() {
        if (data == null) {
            throw new IllegalStateException("The last statement has no data");
        }
        return data;
    }

    /** Returns false if the data runs to the end of the stream, as it does in every format but Values. */
    private boolean skipData() throws IOException {
        if (data instanceof ValuesInputStream values) {
            values.skipRest();
            data = null;
        }
        return data == null;
    }

    private boolean skipToStatement() throws IOException {
        if (input.peek(0) == 0xEF && input.peek(1) == 0xBB && input.peek(2) == 0xBF) {
            input.skipNBytes(3);
        }
        for (int next = input.peek(0); next >= 0; next = input.peek(0)) {
            if (!tracker.isCommentAt(next, input.peek(1))) {
                if (next > ' ' && next != ';') {
                    return true;
                }
                if (length == 0 || next == ';') {
                    input.skipIf(next);
                    continue;
                }
            }
            consume();
        }
        tracker.finish();
        return false;
    }

    /** Reads up to a semicolon, the end of the stream or an insert's data. Returns true if it stopped at such data. */
    private boolean readStatement() throws IOException {
        InsertHeadScanner head = new InsertHeadScanner();
        int wordStart = -1;
        while (!head.isComplete() && input.peek(0) >= 0) {
            int current = input.peek(0);
            QuoteAndCommentTracker.Region region = consume();
            if (region == QuoteAndCommentTracker.Region.CODE && current == ';') {
                length--;
                break;
            }
            if (region == QuoteAndCommentTracker.Region.COMMENT || !head.isPossible()) {
                continue;
            }
            if (region == QuoteAndCommentTracker.Region.QUOTED) {
                if (!tracker.isQuoteOpen() && input.peek(0) != current) {
                    head.word("");
                }
            } else if (!isWordByte(current)) {
                head.symbol(current);
            } else {
                wordStart = wordStart < 0 ? length - 1 : wordStart;
                if (!isWordByte(input.peek(0))) {
                    head.word(new String(text, wordStart, length - wordStart, UTF_8));
                    wordStart = -1;
                }
            }
        }
        return head.isComplete();
    }

    private QuoteAndCommentTracker.Region consume() throws IOException {
        if (length == maxStatementBytes) {
            throw tooLong();
        }
        if (length == text.length) {
            text = Arrays.copyOf(text, 2 * length);
        }
        int current = input.read();
        text[length++] = (byte) current;
        return tracker.step(current, input.peek(0));
    }

    private ShardgateException tooLong() {
        return ErrorCode.SYNTAX_ERROR.exception("Max query size exceeded: a statement may have " + maxStatementBytes
                + " bytes of SQL (shardgate.limits.statement). The data of an INSERT does not count");
    }

    private String takeText() {
        ByteBuffer bytes = ByteBuffer.wrap(text, 0, length);
        length = 0;
        try {
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw ErrorCode.SYNTAX_ERROR.exception(
                    "Syntax error: the SQL is not UTF-8 at byte " + (bytes.position() + 1)
                            + ". If the body is compressed, say so with Content-Encoding",
                    e);
        }
    }

    private Statement parse(String sql, boolean isHead) {
        boolean cacheable = isHead && sql.length() <= MAX_CACHED_LENGTH && sql.indexOf('{') < 0;
        return cacheable ? HEADS.get(sql, SqlParser::statement) : SqlParser.statement(sql, parameters);
    }

    /** Only one line end is skipped, since binary data may begin with any byte. */
    private InputStream restAfterFormat() throws IOException {
        while (input.peek(0) == ' ' || input.peek(0) == '\t') {
            input.skipNBytes(1);
        }
        if (input.peek(0) == ';') {
            throw ErrorCode.SYNTAX_ERROR.exception(
                    "Syntax error: the data follows the format's name, so an INSERT has no semicolon there");
        }
        if (input.peek(0) == '\r' && input.peek(1) == '\n') {
            input.skipIf('\r');
        }
        input.skipIf('\n');
        return input;
    }

    private static boolean isWordByte(int b) {
        return b == '_' || b == '$' || (b < 0x80 && Character.isLetterOrDigit(b));
    }
}
