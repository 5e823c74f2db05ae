package io.shardgate.interpreter;

import java.util.List;

/** Some of the database {@code system}. */
public interface SystemTableProvider {
    List<SystemTable> tables();
}
