package io.shardgate.security;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.firewall.HttpFirewall;

/**
 * An {@link HttpFirewall} that rejects nothing. Both of Spring Security's own reject valid requests: a table's name in a
 * path may hold slashes, dots, semicolons and percent signs, and a header may hold UTF-8.
 *
 * <p>Those firewalls guard against a path that the rules and the router read differently. That cannot happen here,
 * because {@link RouteRules} and Spring MVC parse the same raw path with the same parser, and neither normalises it.
 */
public final class PassThroughFirewall implements HttpFirewall {
    @Override
    public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
        return new FirewalledRequest(request) {
            @Override
            public void reset() {}
        };
    }

    @Override
    public HttpServletResponse getFirewalledResponse(HttpServletResponse response) {
        return response;
    }
}
