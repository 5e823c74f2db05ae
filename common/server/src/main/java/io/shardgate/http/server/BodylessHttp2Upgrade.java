package io.shardgate.http.server;

import org.apache.coyote.Request;
import org.apache.coyote.http2.Http2Protocol;

/**
 * HTTP/2, to which a connection without TLS changes only at a request that has no body. Tomcat would hold the whole body
 * in memory before it changed, and refuses one of more than 4 KB. A server may ignore the offer, and answer in HTTP/1.1.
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
