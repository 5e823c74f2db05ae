package io.shardgate.security.reload;

import org.springframework.core.env.ConfigurableEnvironment;

/** A bean that takes some of its properties from the configuration's files whenever those change. */
public interface Reloadable {
    /** Checks the new configuration, and returns the action that puts it in force. It throws if it refuses it. */
    Runnable prepare(ConfigurableEnvironment configuration);
}
