package io.shardgate.interpreter;

import java.util.List;

/** A bean that contributes tables to the database {@code system}. */
public interface SystemTableProvider {
    List<SystemTable> tables();
}
