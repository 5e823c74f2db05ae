package io.shardgate.gateway.clickhouse.proxy.access;

import io.shardgate.auth.Credentials;
import io.shardgate.auth.User;
import io.shardgate.http.QueryString;
import io.shardgate.http.RequestUser;
import io.shardgate.security.CredentialsConverter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;

/**
 * Who has sent a request.
 *
 * @param credentials as they were given. On a gateway without users, nobody has checked them yet.
 * @param roles the ClickHouse roles that the URL chooses
 */
public record Caller(User user, Credentials credentials, List<String> roles) {

    public static final String ROLE = "role";

    private static final CredentialsConverter CREDENTIALS = new CredentialsConverter();

    public static Caller of(HttpServletRequest request) {
        List<String> roles = new ArrayList<>();
        QueryString.forEach(request, (name, value) -> {
            if (name.equals(ROLE)) {
                roles.add(value);
            }
        });
        return new Caller(RequestUser.of(request), CREDENTIALS.credentialsOf(request), roles);
    }
}
