package io.shardgate.security;

import io.shardgate.auth.Permission;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.RequestUser;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.http.HttpHeaders;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationCredentialsNotFoundException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authorization.AuthorizationDeniedException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.access.AccessDeniedHandler;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Answers a request that Spring Security has refused with ClickHouse's error code, as any other failure is answered. */
final class RefusalHandler implements AuthenticationEntryPoint, AccessDeniedHandler {
    private static final String NO_CREDENTIALS =
            "Credentials are needed: Basic, X-ClickHouse-User with X-ClickHouse-Key, or user= with password=";

    private final HandlerExceptionResolver errors;

    RefusalHandler(HandlerExceptionResolver errors) {
        this.errors = errors;
    }

    /** Wraps a failure so that it passes through Spring Security and reaches {@link #commence} with its own code. */
    static AuthenticationException asAuthenticationFailure(ShardgateException failure) {
        return new BadCredentialsException(failure.message(), failure);
    }

    @Override
    public void commence(HttpServletRequest request, HttpServletResponse response, AuthenticationException failure) {
        if (failure.getCause() instanceof ShardgateException cause) {
            send(request, response, cause);
            return;
        }
        String message = failure instanceof AuthenticationCredentialsNotFoundException
                ? NO_CREDENTIALS
                : String.valueOf(failure.getMessage());
        send(request, response, ErrorCode.AUTHENTICATION_FAILED.exception(message));
    }

    @Override
    public void handle(HttpServletRequest request, HttpServletResponse response, AccessDeniedException failure) {
        send(
                request,
                response,
                failure instanceof AuthorizationDeniedException denied
                                && denied.getAuthorizationResult() instanceof RouteRule.Refusal refusal
                        ? refusal.reason()
                        : RequestUser.of(request).accessDenied(Permission.ADMINISTER));
    }

    void send(HttpServletRequest request, HttpServletResponse response, ShardgateException refusal) {
        if (refusal.code() == ErrorCode.AUTHENTICATION_FAILED) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"Shardgate\", charset=\"UTF-8\"");
        }
        errors.resolveException(request, response, null, refusal);
    }
}
