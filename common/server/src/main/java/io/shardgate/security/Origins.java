package io.shardgate.security;

import io.shardgate.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpHeaders;

/** A browser adds remembered credentials to a request from any page, so it is asked which page that is. */
final class Origins {
    private Origins() {}

    static void checkIsOwn(HttpServletRequest request) {
        if (isForeign(request)) {
            throw ErrorCode.ACCESS_DENIED.exception("A page from another origin cannot write here");
        }
    }

    private static boolean isForeign(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        // Browsers send the header above only over TLS and to loopback. Other clients send neither.
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        String host = request.getHeader(HttpHeaders.HOST);
        return origin != null && !origin.equals("http://" + host) && !origin.equals("https://" + host);
    }
}
