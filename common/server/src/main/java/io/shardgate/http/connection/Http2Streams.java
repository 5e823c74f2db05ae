package io.shardgate.http.connection;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import org.apache.coyote.Request;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ReflectionUtils;

/**
 * Tells whether the client has reset an HTTP/2 stream or closed its connection. Tomcat knows, but its API says so only
 * to a request that writes, so this reads its private state.
 */
final class Http2Streams {
    private Http2Streams() {}

    static boolean isClosed(Request request) {
        Object processor = requireNonNull(new DirectFieldAccessor(request).getPropertyValue("hook"));
        Object stream = requireNonNull(new DirectFieldAccessor(processor).getPropertyValue("stream"));
        Method canWrite = requireNonNull(ReflectionUtils.findMethod(stream.getClass(), "canWrite"));
        ReflectionUtils.makeAccessible(canWrite);
        return !(boolean) requireNonNull(ReflectionUtils.invokeMethod(canWrite, stream));
    }
}
