package io.shardgate.security;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.auth.Credentials;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.HeaderText;
import io.shardgate.http.QueryString;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.authentication.AuthenticationConverter;
import org.springframework.security.web.authentication.www.BasicAuthenticationConverter;

/**
 * Finds the credentials of a request where ClickHouse's clients put them: in ClickHouse's own headers, in Basic
 * authentication, or in the URL. The first of these that is present counts. The body is never read.
 */
public final class CredentialsConverter implements AuthenticationConverter {
    private static final String DEFAULT_USER = "default";
    private static final String NOT_BASIC = "Authorization must be Basic, with name:password in Base64";

    private final BasicAuthenticationConverter basic = new BasicAuthenticationConverter();

    /** Returns the credentials without checking them. A request that has none is the user {@code default}'s. */
    public Credentials credentialsOf(HttpServletRequest request) {
        try {
            Authentication token = convert(request);
            return token == null
                    ? new Credentials(DEFAULT_USER, "")
                    : new Credentials(token.getName(), String.valueOf(token.getCredentials()));
        } catch (AuthenticationException malformed) {
            throw ErrorCode.AUTHENTICATION_FAILED.exception(String.valueOf(malformed.getMessage()), malformed);
        }
    }

    @Override
    public @Nullable Authentication convert(HttpServletRequest request) {
        try {
            Authentication inHeaders =
                    token(HeaderText.read(request, "X-ClickHouse-User"), HeaderText.read(request, "X-ClickHouse-Key"));
            if (inHeaders != null) {
                return inHeaders;
            }
            if (request.getHeader(HttpHeaders.AUTHORIZATION) != null) {
                return fromBasic(request);
            }
            Map<String, String> parameters = QueryString.parse(request);
            return token(parameters.get("user"), parameters.get("password"));
        } catch (ShardgateException malformed) {
            throw RefusalHandler.asAuthenticationFailure(malformed);
        }
    }

    private Authentication fromBasic(HttpServletRequest request) {
        Authentication token;
        try {
            token = basic.convert(request);
        } catch (BadCredentialsException malformed) {
            throw new BadCredentialsException(NOT_BASIC, malformed);
        }
        if (token == null) {
            throw new BadCredentialsException(NOT_BASIC);
        }
        return token;
    }

    private static @Nullable Authentication token(@Nullable String name, @Nullable String password) {
        return name == null && password == null
                ? null
                : UsernamePasswordAuthenticationToken.unauthenticated(
                        requireNonNullElse(name, DEFAULT_USER), requireNonNullElse(password, ""));
    }
}
