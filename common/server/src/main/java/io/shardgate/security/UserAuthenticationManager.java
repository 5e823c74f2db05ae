package io.shardgate.security;

import io.shardgate.auth.Credentials;
import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.auth.Permission;
import io.shardgate.auth.User;
import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.SimpleGrantedAuthority;

/**
 * Spring Security's {@link AuthenticationManager} for the configured users. It leaves passwords to
 * {@link PasswordAuthenticator}, because Spring Security's own provider would run bcrypt for every insert.
 */
public final class UserAuthenticationManager implements AuthenticationManager {
    private final PasswordAuthenticator authenticator;
    private final Map<String, Authentication> tokens = new ConcurrentHashMap<>();

    public UserAuthenticationManager(PasswordAuthenticator authenticator) {
        this.authenticator = authenticator;
    }

    /** Returns the token of an authenticated user. Its authorities are the names of the permissions that the user has on all tables. Actuator shows health's reasons, which name tables, by those. */
    static Authentication authenticated(User user) {
        List<SimpleGrantedAuthority> authorities = Stream.of(Permission.values())
                .filter(permission -> user.has(permission) && !user.isLimited())
                .map(permission -> new SimpleGrantedAuthority(permission.name()))
                .toList();
        return UsernamePasswordAuthenticationToken.authenticated(user, null, authorities);
    }

    @Override
    public Authentication authenticate(Authentication given) {
        try {
            User user = authenticator.authenticate(
                    new Credentials(given.getName(), String.valueOf(given.getCredentials())));
            Authentication token = tokens.get(user.name());
            if (token == null || !user.equals(token.getPrincipal())) {
                token = authenticated(user);
                tokens.put(user.name(), token);
            }
            return token;
        } catch (ShardgateException refusal) {
            throw RefusalHandler.asAuthenticationFailure(refusal);
        }
    }
}
