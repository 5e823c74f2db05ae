package io.shardgate.http.server;

import org.apache.coyote.Request;
import org.apache.coyote.http2.Http2Protocol;

/**
 * Tomcat's HTTP/2 protocol, but a connection without TLS is upgraded only by a request that has no body. Tomcat would
 * buffer the whole body before the upgrade, and refuses one of more than 4 KB. A server may ignore the offer of an
 * upgrade, so a request with a body is answered in HTTP/1.1.
 */
public final class BodylessHttp2Upgrade extends Http2Protocol {
    @Override
    public boolean accept(Request request) {
        String length = request.getHeader("Content-Length");
        return (length == null || length.equals("0"))
                && request.getHeader("Transfer-Encoding") == null
                && super.accept(request);
    }
}
