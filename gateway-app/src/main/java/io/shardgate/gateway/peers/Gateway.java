package io.shardgate.gateway.peers;

import java.util.UUID;

/**
 * One gateway, as the others know it.
 *
 * @param id the ID of its data folder
 * @param url where it is called. It is empty for a gateway that has published none.
 * @param sinceMillis when it entered its state
 */
public record Gateway(UUID id, String url, State state, long sinceMillis) {
    public enum State {
        /** It may hold rows, so it must answer. One that has crashed, or has shut down with rows, stays in this state. */
        ACTIVE,
        /** It runs, but has emptied its queues for good. Nothing fails if it does not answer. */
        RETIRED,
        /** It has shut down with empty queues. */
        LEFT,
        /** It runs a release that takes no calls from other gateways. */
        OLDER_RELEASE
    }

    boolean mayHoldRows() {
        return state == State.ACTIVE || state == State.OLDER_RELEASE;
    }

    /** The host and port, which is how rows and messages name it. */
    public String name() {
        return url.isEmpty() ? id.toString() : url.substring(url.indexOf("//") + 2);
    }
}
