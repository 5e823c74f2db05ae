package io.shardgate.security;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.auth.User;
import io.shardgate.client.InternalRoutes;
import io.shardgate.error.ShardgateException;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.DefaultSecurityFilterChain;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.ExceptionTranslationFilter;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.authentication.AuthenticationConverter;
import org.springframework.security.web.authentication.AuthenticationFilter;
import org.springframework.security.web.savedrequest.NullRequestCache;
import org.springframework.security.web.servletapi.SecurityContextHolderAwareRequestFilter;
import org.springframework.security.web.util.matcher.AnyRequestMatcher;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Builds Spring Security's filter chains. Each chain lists its filters, and does not start from the defaults of
 * {@code HttpSecurity}: those serve sessions, cookies and login pages, which Shardgate does not have, and every insert
 * would pay for them.
 */
public final class SecurityFilterChains {
    private static final Authentication UNRESTRICTED = UserAuthenticationManager.authenticated(User.UNRESTRICTED);

    private final RefusalHandler refusals;
    private final Filter browserCheck;

    public SecurityFilterChains(AllowedHosts hosts, HandlerExceptionResolver errors) {
        refusals = new RefusalHandler(errors);
        browserCheck = new BrowserCheckFilter(hosts, refusals);
    }

    /** The chain for {@code /internal}. A caller who knows the cluster secret may use any host name. */
    public SecurityFilterChain forInternalRoutes(ClusterSecret secret) {
        AuthenticationConverter secretCheck = request -> {
            try {
                secret.check(request.getHeader(InternalRoutes.SECRET_HEADER));
                return UNRESTRICTED;
            } catch (ShardgateException refusal) {
                throw RefusalHandler.asAuthenticationFailure(refusal);
            }
        };
        return new DefaultSecurityFilterChain(
                RouteRules.INTERNAL,
                new BrowserCheckFilter(AllowedHosts.ANY, refusals),
                authentication(secretCheck, checked -> checked));
    }

    /** The chain for pings at a process that has users. It does not look at credentials. */
    public SecurityFilterChain forPings() {
        return new DefaultSecurityFilterChain(RouteRules.PING, browserCheck);
    }

    /** The chain for all other requests to a process that has users. */
    public SecurityFilterChain forUsers(AuthenticationManager users) throws ServletException {
        ExceptionTranslationFilter translation = new ExceptionTranslationFilter(refusals, new NullRequestCache());
        translation.setAccessDeniedHandler(refusals);
        return new DefaultSecurityFilterChain(
                AnyRequestMatcher.INSTANCE,
                browserCheck,
                authentication(new CredentialsConverter(), users),
                userPrincipal(),
                translation,
                new AuthorizationFilter(RouteRules.forUsers()));
    }

    /** The chain for a process without users, where every caller is an admin whatever credentials it gives. */
    public SecurityFilterChain forAnyone() throws ServletException {
        return new DefaultSecurityFilterChain(
                AnyRequestMatcher.INSTANCE,
                browserCheck,
                authentication(request -> UNRESTRICTED, checked -> checked),
                userPrincipal());
    }

    private Filter authentication(AuthenticationConverter converter, AuthenticationManager manager) {
        AuthenticationFilter filter = new AuthenticationFilter(manager, converter);
        // The default handler would redirect, as after a login form. With this one, the request goes on.
        filter.setSuccessHandler((request, response, user) -> {});
        filter.setFailureHandler(refusals::commence);
        return filter;
    }

    /** Makes the user the request's principal, which is where the controllers and Actuator look for it. */
    private static Filter userPrincipal() throws ServletException {
        SecurityContextHolderAwareRequestFilter filter = new SecurityContextHolderAwareRequestFilter();
        filter.afterPropertiesSet();
        return filter;
    }
}
