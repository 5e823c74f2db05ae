package io.shardgate.security;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * Keeps other sites' web pages out: it checks the origin of a write against cross-site request forgery, and the host
 * name of every request against DNS rebinding. Spring Security's CSRF filter cannot do this, because it needs a token
 * that ClickHouse's clients do not send.
 */
final class BrowserCheckFilter implements Filter {
    private final AllowedHosts hosts;
    private final RefusalHandler refusals;

    BrowserCheckFilter(AllowedHosts hosts, RefusalHandler refusals) {
        this.hosts = hosts;
        this.refusals = refusals;
    }

    @Override
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) servletRequest;
        HttpServletResponse response = (HttpServletResponse) servletResponse;
        try {
            if (RouteRules.GET_OR_HEAD.matches(request)) {
                // Rows are users' text, which another page must not be able to load as a script.
                response.setHeader("X-Content-Type-Options", "nosniff");
            } else if (isCrossOrigin(request)) {
                throw ErrorCode.ACCESS_DENIED.exception("A page from another origin cannot write here");
            }
            hosts.check(hostOf(request));
        } catch (ShardgateException refusal) {
            refusals.send(request, response, refusal);
            return;
        }
        chain.doFilter(request, response);
    }

    /** A browser adds remembered credentials to a request from any page, but it also says which page that is. */
    private static boolean isCrossOrigin(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        // Browsers send Sec-Fetch-Site only over TLS and to loopback. Other clients send neither header.
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        String host = request.getHeader(HttpHeaders.HOST);
        return origin != null && !origin.equals("http://" + host) && !origin.equals("https://" + host);
    }

    /** HTTP/2 has no Host header, and names the host in a field of its own. */
    private static @Nullable String hostOf(HttpServletRequest request) {
        return request.getProtocol().equals("HTTP/2.0") ? request.getServerName() : request.getHeader(HttpHeaders.HOST);
    }
}
