package io.shardgate.gateway.clickhouse.proxy.access;

import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.auth.Credentials;
import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.upstream.Call;
import io.shardgate.gateway.clickhouse.proxy.upstream.Reply;
import io.shardgate.gateway.clickhouse.proxy.upstream.Servers;
import io.shardgate.insert.InsertRequest;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The policy of a gateway without users, where callers give their ClickHouse credentials. Before it takes an insert, it
 * asks ClickHouse whether those could have made it. While ClickHouse does not answer, its last answer stands.
 */
public final class CallersOwnAccounts implements AccessPolicy {

    private static final Duration FRESH_FOR = Duration.ofSeconds(30);

    /** An insert that has a remembered answer to fall back on does not wait long for a server that has stalled. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(3);

    private static final Duration LONG_WAIT = Duration.ofSeconds(10);

    /** ClickHouse's codes for wrong credentials: the four of old releases, and today's. */
    private static final Set<Integer> NOT_AUTHENTICATED = Set.of(192, 193, 194, 195, 516);

    /** ClickHouse's codes for readonly, a missing grant, an unknown role, and a role that is not granted. */
    private static final Set<Integer> NOT_ALLOWED = Set.of(164, 497, 511, 512);

    private static final String CURRENT_DATABASE = "SELECT currentDatabase()";

    private final DeliveryAccount delivery;
    private final Servers servers;
    private final RememberedAnswers remembered;
    private final Cache<Question, String> fresh = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(FRESH_FOR)
            .executor(Runnable::run)
            .build();

    /** @param table null to ask for the caller's default database */
    private record Question(Caller caller, @Nullable TableName table, List<String> columns) {}

    private interface Inquiry {
        String ask(Deadline deadline) throws NoResponseException, IOException;
    }

    public CallersOwnAccounts(DeliveryAccount delivery, Servers servers, RememberedAnswers remembered) {
        this.delivery = delivery;
        this.servers = servers;
        this.remembered = remembered;
    }

    @Override
    public Credentials loginOf(Caller caller) {
        String name = caller.credentials().name();
        if (delivery.wouldBeLentTo(name)) {
            throw ErrorCode.ACCESS_DENIED.exception(
                    name + " is the gateway's delivery account and has no password, so no"
                            + " caller may use it. Connect as another ClickHouse user, or give that account a password");
        }
        // ClickHouse would read either of these as another name.
        if (name.isEmpty() || name.contains(":")) {
            throw ErrorCode.AUTHENTICATION_FAILED.exception("A user's name cannot be empty or contain a colon");
        }
        return caller.credentials();
    }

    @Override
    public void checkInsert(Caller caller, InsertRequest insert) {
        // Whoever has the delivery account gains nothing by having it store their rows.
        if (!delivery.isHeldBy(caller.credentials())) {
            var unused = fresh.get(
                    new Question(caller, insert.table(), insert.columns()), question -> askForGrant(caller, insert));
        }
    }

    @Override
    public String defaultDatabase(Caller caller) {
        return fresh.get(
                new Question(caller, null, List.of()),
                question -> answer(caller, CURRENT_DATABASE, deadline -> run(caller, CURRENT_DATABASE, deadline)));
    }

    @Override
    public Optional<String> imposedDatabase() {
        return Optional.empty();
    }

    @Override
    public void recheck() {
        fresh.invalidateAll();
    }

    private String askForGrant(Caller caller, InsertRequest insert) {
        String table = SqlPrinter.print(insert.table());
        String columns = insert.columns().isEmpty()
                ? ""
                : insert.columns().stream().map(SqlPrinter::quoteIdentifier).collect(joining(", ", "(", ")"));
        try {
            // A grant on the whole table covers the column lists that come during an outage too.
            return askForGrant(caller, table, "");
        } catch (ShardgateException refusal) {
            if (columns.isEmpty() || refusal.code() == ErrorCode.AUTHENTICATION_FAILED) {
                throw refusal;
            }
            return askForGrant(caller, table, columns);
        }
    }

    private String askForGrant(Caller caller, String table, String columns) {
        String grant = "INSERT" + columns + " ON " + table;
        return answer(caller, grant, deadline -> {
            String isGranted;
            try {
                isGranted = run(caller, "CHECK GRANT " + grant, deadline);
            } catch (ShardgateException failure) {
                if (failure.code() != ErrorCode.SYNTAX_ERROR) {
                    throw failure;
                }
                // A server without CHECK GRANT checks the same for an insert without rows.
                return run(caller, "INSERT INTO " + table + columns + " FORMAT TabSeparated\n", deadline);
            }
            if (isGranted.equals("0")) {
                throw ErrorCode.ACCESS_DENIED.exception(
                        caller.credentials().name() + ": Not enough privileges. This insert needs the grant " + grant
                                + " in ClickHouse, and readonly=0");
            }
            if (!isGranted.equals("1")) {
                throw ErrorCode.NETWORK_ERROR.exception("The answer to CHECK GRANT is not ClickHouse's");
            }
            return isGranted;
        });
    }

    /** Returns ClickHouse's answer, or else its last one. A refusal is thrown, and voids the last answer. */
    private String answer(Caller caller, String subject, Inquiry inquiry) {
        RememberedAnswers.Slot slot = remembered.slot(caller, subject);
        Optional<String> last = slot.read();
        String outage;
        try {
            String answer = inquiry.ask(Deadline.after(last.isPresent() ? SHORT_WAIT : LONG_WAIT));
            slot.write(Optional.of(answer));
            return answer;
        } catch (ShardgateException failure) {
            if (failure.code() == ErrorCode.AUTHENTICATION_FAILED || failure.code() == ErrorCode.ACCESS_DENIED) {
                slot.write(Optional.empty());
                throw failure;
            }
            outage = failure.message();
        } catch (NoResponseException | IOException failure) {
            outage = String.valueOf(failure.getMessage());
        }
        if (last.isEmpty() && delivery.isHeldBy(caller.credentials())) {
            // Such a caller is asked only for its database, and an outage must not keep it from inserting.
            return Schema.DEFAULT_DATABASE;
        }
        if (last.isEmpty()) {
            throw ErrorCode.NETWORK_ERROR.exception("ClickHouse has not yet confirmed that "
                    + caller.credentials().name() + " may make this insert, and cannot now, so nothing was stored. "
                    + outage);
        }
        return last.get();
    }

    private String run(Caller caller, String sql, Deadline deadline) throws NoResponseException, IOException {
        Call call = Call.of(loginOf(caller), sql).parameter("default_format", "TabSeparatedRaw");
        caller.roles().forEach(role -> call.parameter(Caller.ROLE, role));
        try (Reply reply = servers.send(call, deadline::hasPassed)) {
            String text = reply.text().stripTrailing();
            if (reply.isSuccess()) {
                return text;
            }
            int code = reply.errorCode();
            if (NOT_AUTHENTICATED.contains(code)) {
                throw notAuthenticated(caller);
            }
            ErrorCode ours = NOT_ALLOWED.contains(code)
                    ? ErrorCode.ACCESS_DENIED
                    : code == ErrorCode.SYNTAX_ERROR.number() ? ErrorCode.SYNTAX_ERROR : ErrorCode.NETWORK_ERROR;
            throw ours.exception("ClickHouse answered: " + text);
        }
    }

    private static ShardgateException notAuthenticated(Caller caller) {
        return ErrorCode.AUTHENTICATION_FAILED.exception(caller.credentials().name()
                + ": Authentication failed: ClickHouse has no user with this name and password");
    }
}
