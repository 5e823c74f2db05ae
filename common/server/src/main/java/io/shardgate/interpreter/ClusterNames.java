package io.shardgate.interpreter;

import io.shardgate.error.ErrorCode;
import java.util.List;
import java.util.stream.Stream;

/**
 * The names by which statements may refer to the one cluster that there is. They are checked only when a statement
 * runs, so a stored table keeps working in a process that lacks its alias.
 */
public record ClusterNames(String name, List<String> aliases) {
    /** The cluster's name unless another is configured. */
    public static final String STANDARD = "my_cluster";

    /** The name that ClickHouse Cloud and most charts give their cluster. It is always accepted. */
    private static final String DEFAULT = "default";

    private static final String MACRO = "{cluster}";

    /** The cluster's own name, and then the others. */
    List<String> all() {
        return Stream.of(List.of(name, DEFAULT), aliases)
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    public void check(String given) {
        if (!all().contains(given.replace(MACRO, name))) {
            throw ErrorCode.CLUSTER_DOESNT_EXIST.exception("There is no cluster " + given + ". This one is "
                    + String.join(" or ", all()) + ", and shardgate.cluster.aliases gives it further names");
        }
    }
}
