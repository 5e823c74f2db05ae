package io.shardgate.security;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.auth.Credentials;
import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.auth.Permission;
import io.shardgate.auth.User;
import io.shardgate.client.InternalRoutes;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.RequestUser;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Checks a request's host name, origin, credentials and role. One filter does it all, since every insert pays for it. */
public final class Guard extends HttpFilter {
    private static final long serialVersionUID = 1;

    private final transient PasswordAuthenticator authenticator;
    private final transient ClusterSecret secret;
    private final transient AllowedHosts hosts;
    private final transient HandlerExceptionResolver failures;

    public Guard(
            PasswordAuthenticator authenticator,
            ClusterSecret secret,
            AllowedHosts hosts,
            HandlerExceptionResolver failures) {
        this.authenticator = authenticator;
        this.secret = secret;
        this.hosts = hosts;
        this.failures = failures;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean onlyReads = RouteRules.GET.test(request.getMethod());
        User user;
        try {
            if (!onlyReads) {
                Origins.checkIsOwn(request);
            }
            user = admit(request);
        } catch (ShardgateException refusal) {
            if (refusal.code() == ErrorCode.AUTHENTICATION_FAILED) {
                response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"Shardgate\", charset=\"UTF-8\"");
            }
            failures.resolveException(request, response, null, refusal);
            return;
        }
        RequestUser.identify(request, user);
        if (onlyReads) {
            // Rows are users' text, which another page must not be able to load as a script.
            response.setHeader("X-Content-Type-Options", "nosniff");
        }
        chain.doFilter(onlyReads && user.has(Permission.READ) ? withPrincipal(request, user) : request, response);
    }

    private User admit(HttpServletRequest request) {
        if (authenticator.isEmpty() && !secret.isSet()) {
            hosts.check(hostOf(request));
            return User.UNRESTRICTED;
        }
        RouteRules.Need need = RouteRules.needOf(request);
        if (need == RouteRules.Need.CLUSTER_SECRET) {
            secret.check(request.getHeader(InternalRoutes.SECRET_HEADER));
            return User.UNRESTRICTED;
        }
        hosts.check(hostOf(request));
        User user = authenticator.isEmpty() ? User.UNRESTRICTED : authenticate(request, need);
        switch (need) {
            case DESCRIBE -> user.require(Permission.DESCRIBE);
            case INSERT -> user.require(Permission.INSERT);
            case READ -> user.require(Permission.READ);
            case ADMIN -> user.require(Permission.ADMINISTER);
            case NOTHING, OPTIONAL_USER, ANY_USER, CLUSTER_SECRET -> {}
        }
        return user;
    }

    /** HTTP/2 has no Host header, and names the host in a field of its own. */
    private static @Nullable String hostOf(HttpServletRequest request) {
        return request.getProtocol().equals("HTTP/2.0") ? request.getServerName() : request.getHeader(HttpHeaders.HOST);
    }

    private User authenticate(HttpServletRequest request, RouteRules.Need need) {
        if (need == RouteRules.Need.NOTHING) {
            return User.ANONYMOUS;
        }
        Optional<Credentials> given = GivenCredentials.of(request);
        if (given.isEmpty() && need == RouteRules.Need.OPTIONAL_USER) {
            return User.ANONYMOUS;
        }
        return authenticator.authenticate(given.orElseThrow(() -> ErrorCode.AUTHENTICATION_FAILED.exception(
                "Credentials are needed: Basic, X-ClickHouse-User with X-ClickHouse-Key, or user= with password=")));
    }

    /** Actuator shows health's reasons, which may quote rows, only to a request that has a principal. */
    private static HttpServletRequest withPrincipal(HttpServletRequest request, User user) {
        return new HttpServletRequestWrapper(request) {
            @Override
            public Principal getUserPrincipal() {
                return user;
            }
        };
    }
}
