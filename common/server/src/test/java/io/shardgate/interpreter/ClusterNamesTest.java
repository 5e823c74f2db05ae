package io.shardgate.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.config.ClusterProperties;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class ClusterNamesTest {
    private static final String CREATE = "CREATE TABLE t (id UInt8) ENGINE = Distributed(%s, default, local)";

    private final StatementValidator withAlias = validator(Map.of("cluster.aliases", "logs, default"));
    private final StatementValidator plain = validator(Map.of());

    @Test
    void theClusterHasItsNameDefaultAndItsAliases() {
        assertThat(plain.clusterNames().all()).containsExactly("my_cluster", "default");
        assertThat(withAlias.clusterNames().all()).containsExactly("my_cluster", "default", "logs");
        for (String name : List.of("my_cluster", "default", "logs", "'{cluster}'")) {
            withAlias.checkCluster(SqlParser.statement("DROP TABLE t ON CLUSTER " + name));
            assertThat(apply(withAlias, Schema.INITIAL, CREATE.formatted(name)).all(DistributedTable.class))
                    .hasSize(1);
        }
    }

    @Test
    void anotherNameIsRefusedWithTheRemedy() {
        assertThatThrownBy(() -> plain.checkCluster(SqlParser.statement("DROP TABLE t ON CLUSTER logs")))
                .hasMessageContaining("shardgate.cluster.aliases");
        assertThatThrownBy(() -> apply(plain, Schema.INITIAL, CREATE.formatted("logs")))
                .hasMessageStartingWith("There is no cluster logs");
    }

    @Test
    void aStoredTableCanBeAlteredByAProcessThatLacksItsAlias() {
        Schema stored = apply(withAlias, Schema.INITIAL, CREATE.formatted("logs"));

        Schema altered = apply(plain, stored, "ALTER TABLE t ADD COLUMN note String");

        assertThat(altered.all(DistributedTable.class).get(0).columns().fields())
                .hasSize(2);
    }

    private static StatementValidator validator(Map<String, String> properties) {
        ClusterProperties cluster = new Binder(new MapConfigurationPropertySource(properties))
                .bindOrCreate("cluster", ClusterProperties.class);
        return new StatementValidator(cluster.names(), 10);
    }

    private static Schema apply(StatementValidator validator, Schema before, String sql) {
        Schema after = SchemaChange.apply(
                before, (Statement.Ddl) SqlParser.statement(sql), Schema.DEFAULT_DATABASE, (query, known) -> List.of());
        validator.checkChange(before, after);
        return after;
    }
}
