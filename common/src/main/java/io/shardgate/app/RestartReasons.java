package io.shardgate.app;

import java.util.List;

/** A part of a process that can get into a state which only a restart mends. Any reason fails the liveness probe. */
public interface RestartReasons {
    /** It must not block. */
    List<String> get();
}
