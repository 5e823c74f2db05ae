package io.shardgate.gateway.peers;

/**
 * Whether the user would rather do without a gateway that does not answer than get a failure.
 *
 * @param how the way to ask for that, which a failure mentions
 */
public record IfUnavailable(boolean skips, String how) {
    public static IfUnavailable bySetting(boolean skips) {
        return new IfUnavailable(skips, "skip_unavailable_shards=1");
    }

    public static IfUnavailable byParameter(boolean skips) {
        return new IfUnavailable(skips, "skipUnavailable=true");
    }
}
