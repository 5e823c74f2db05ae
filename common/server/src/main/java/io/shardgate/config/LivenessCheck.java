package io.shardgate.config;

import java.util.List;

/**
 * A component that can get into a state which only a restart mends. Any reason that it gives fails the liveness probe.
 */
public interface LivenessCheck {
    /** Returns why the process must be restarted, or an empty list. It must not block. */
    List<String> restartReasons();
}
