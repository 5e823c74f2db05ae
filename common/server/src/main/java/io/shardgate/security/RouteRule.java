package io.shardgate.security;

import static java.util.Objects.requireNonNull;

import io.shardgate.auth.Permission;
import io.shardgate.auth.User;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.TableName;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.authorization.AuthorizationResult;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;

/**
 * What a route requires of its caller.
 *
 * @param check takes the caller and the variables of the route's path, and throws the refusal
 */
record RouteRule(BiConsumer<User, Map<String, String>> check)
        implements AuthorizationManager<RequestAuthorizationContext> {
    /** For a route that needs no role, and names tables. */
    static final RouteRule ANY_USER_WITH_ALL_TABLES = new RouteRule((user, path) -> user.requireAllTables());

    private static final AuthorizationResult GRANTED = new AuthorizationDecision(true);

    /** Carries a refusal through Spring Security to the {@link RefusalHandler}. */
    record Refusal(ShardgateException reason) implements AuthorizationResult {
        @Override
        public boolean isGranted() {
            return false;
        }
    }

    /** For a route that concerns the whole cluster, or that may tell of any table. */
    static RouteRule onAllTables(Permission permission) {
        return new RouteRule((user, path) -> user.requireOnAllTables(permission));
    }

    /** For a route whose path has the variables {@code database} and {@code table}. */
    static RouteRule onTableInPath(Permission permission) {
        return new RouteRule((user, path) -> user.require(
                permission, new TableName(requireNonNull(path.get("database")), requireNonNull(path.get("table")))));
    }

    /** For a route whose handler keeps to the caller's tables by itself. */
    static RouteRule onOwnTables(Permission permission) {
        return new RouteRule((user, path) -> user.require(permission));
    }

    @Override
    public AuthorizationResult authorize(
            Supplier<? extends @Nullable Authentication> authentication, RequestAuthorizationContext request) {
        Authentication token = authentication.get();
        try {
            check.accept(
                    token != null && token.getPrincipal() instanceof User user ? user : User.ANONYMOUS,
                    request.getVariables());
            return GRANTED;
        } catch (ShardgateException refusal) {
            return new Refusal(refusal);
        }
    }
}
