package io.shardgate.config;

import java.util.List;

/** A part of a process that can get into a state which only a restart mends. Any reason fails the liveness probe. */
public interface LivenessCheck {
    /** It must not block. */
    List<String> restartReasons();
}
