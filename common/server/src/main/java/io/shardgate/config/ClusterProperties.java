package io.shardgate.config;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.interpreter.ClusterNames;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code shardgate.cluster} properties. Both apps use the name and its aliases. Only gateways read the others, from which they
 * propose the cluster's definition.
 */
@ConfigurationProperties("shardgate.cluster")
public record ClusterProperties(
        @DefaultValue(ClusterNames.STANDARD) String name,
        @DefaultValue List<String> aliases,
        @DefaultValue({"1", "1", "1"}) List<Integer> shardWeights,
        @DefaultValue("1") long revision,
        @DefaultValue("auto") InternalReplication internalReplication) {

    public ClusterProperties {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("shardgate.cluster.name cannot be empty");
        }
    }

    public ClusterNames names() {
        return new ClusterNames(
                name, aliases.stream().filter(alias -> !alias.isEmpty()).toList());
    }

    public ClusterDefinition definition() {
        return new ClusterDefinition(revision, shardWeights, internalReplication);
    }
}
