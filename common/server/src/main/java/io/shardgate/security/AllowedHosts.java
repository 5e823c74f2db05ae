package io.shardgate.security;

import io.shardgate.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The host names that a process answers to. The check stops DNS rebinding, in which another site points its own name at
 * this address so that its pages can call the process.
 */
public final class AllowedHosts {
    public static final AllowedHosts ANY = new AllowedHosts(name -> true);

    private static final Pattern LOOPBACK =
            Pattern.compile("([a-z0-9-]+\\.)?localhost\\.?|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1]");

    private final Predicate<String> isAllowed;

    private AllowedHosts(Predicate<String> isAllowed) {
        this.isAllowed = isAllowed;
    }

    public static AllowedHosts loopbackAnd(List<String> others) {
        Set<String> names = Stream.concat(Stream.of("127.0.0.1", "localhost"), others.stream())
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        return new AllowedHosts(
                name -> names.contains(name) || LOOPBACK.matcher(name).matches());
    }

    /** @param host the {@code Host} header. A request without one passes, because every browser sends it */
    void check(@Nullable String host) {
        if (host == null) {
            return;
        }
        int colon = host.lastIndexOf(':');
        String name = colon > host.lastIndexOf(']') ? host.substring(0, colon) : host;
        if (!isAllowed.test(name.toLowerCase(Locale.ROOT))) {
            throw ErrorCode.ACCESS_DENIED.exception("This process does not answer to the name " + name
                    + ". Add it to shardgate.security.allowed-hosts");
        }
    }
}
