package io.shardgate.gateway.clickhouse.proxy.access;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.auth.Credentials;
import io.shardgate.auth.Permission;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.InsertRequest;
import io.shardgate.schema.Schema;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The policy of a gateway with users. Their roles say who may insert, and a user's other statements need a login. The
 * password that a user gives the gateway goes to ClickHouse only if the login says so.
 */
public final class ConfiguredLogins implements AccessPolicy {

    private final DeliveryAccount delivery;
    private volatile Map<String, Login> logins;

    /**
     * One user's account in ClickHouse.
     *
     * @param forward whether the user has the same name and password there, in place of the other two
     * @param trustGrants says that the account's own grants keep a user who has {@code tables} to the right ones
     */
    public record Login(@Nullable String user, @Nullable String password, boolean forward, boolean trustGrants) {
        @Override
        public String toString() {
            return forward ? "forward" : String.valueOf(user);
        }
    }

    public ConfiguredLogins(Map<String, Login> logins, DeliveryAccount delivery) {
        this.delivery = delivery;
        this.logins = checked(logins, delivery);
    }

    /** Checks other logins, and returns the action that puts them in force. */
    public Runnable prepare(Map<String, Login> changed) {
        Map<String, Login> checked = checked(changed, delivery);
        return () -> logins = checked;
    }

    private static Map<String, Login> checked(Map<String, Login> logins, DeliveryAccount delivery) {
        logins.forEach((name, login) -> {
            String property = "shardgate.clickhouse.logins." + name;
            String account = login.forward() ? name : requireNonNullElse(login.user(), "");
            if (login.forward() && (login.user() != null || login.password() != null)) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        property + " has forward=true, and so takes no user or password");
            }
            if (account.isEmpty() || account.contains(":")) {
                throw ErrorCode.BAD_ARGUMENTS.exception(property + " needs a user without a colon, or forward=true");
            }
            if (login.forward()
                    ? delivery.wouldBeLentTo(account)
                    : account.equals(delivery.credentials().name())) {
                throw ErrorCode.BAD_ARGUMENTS.exception(property + " is " + account
                        + ", the delivery account, which the gateway lends to no caller. Give it another user");
            }
        });
        return Map.copyOf(logins);
    }

    @Override
    public Credentials loginOf(Caller caller) {
        String name = caller.user().name();
        Login login = logins.get(name);
        if (login == null) {
            throw ErrorCode.ACCESS_DENIED.exception(name + " has no login for ClickHouse, and so can only insert. Set"
                    + " user and password, or forward=true, under shardgate.clickhouse.logins." + name);
        }
        if (caller.user().isLimited() && !login.trustGrants()) {
            throw ErrorCode.ACCESS_DENIED.exception(name + " is limited to some tables, and the gateway cannot apply"
                    + " that to a statement that ClickHouse runs. Give the login's account grants on only those tables,"
                    + " and then set shardgate.clickhouse.logins." + name + ".trust-grants=true");
        }
        return login.forward()
                ? new Credentials(name, caller.credentials().password())
                : new Credentials(requireNonNullElse(login.user(), ""), requireNonNullElse(login.password(), ""));
    }

    @Override
    public void checkInsert(Caller caller, InsertRequest insert) {
        caller.user().require(Permission.INSERT, insert.table());
    }

    @Override
    public String defaultDatabase(Caller caller) {
        return Schema.DEFAULT_DATABASE;
    }

    /** A login may have a default database of its own. A name would then mean one table to read and another to insert. */
    @Override
    public Optional<String> imposedDatabase() {
        return Optional.of(Schema.DEFAULT_DATABASE);
    }

    @Override
    public void recheck() {
        // No answer of ClickHouse is kept.
    }
}
