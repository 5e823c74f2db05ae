package io.shardgate.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.sql.ast.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableGrantsTest {
    @Test
    void coversWholeDatabasesAndSingleTablesByTheirExactNames() {
        TableGrants grants = TableGrants.parse(List.of("web.*", " shop.orders ", "`a.b`.`c d`", "odd.`*`"));

        assertThat(List.of(new TableName("web", "any"), new TableName("shop", "orders"), new TableName("a.b", "c d")))
                .allMatch(grants::covers);
        assertThat(List.of(
                        new TableName("Web", "any"),
                        new TableName("web2", "any"),
                        new TableName("shop", "orders_local"),
                        new TableName("a", "b.c d"),
                        new TableName("odd", "any"),
                        new TableName("", "orders")))
                .noneMatch(grants::covers);
        assertThat(grants.coversAllOf("shop")).isFalse();
        assertThat(grants.coversAnyOf("shop")).isTrue();
        assertThat(grants.coversAnyOf("other")).isFalse();
    }

    @Test
    void anEmptyListGrantsNothing() {
        assertThat(TableGrants.parse(List.of()).covers(new TableName("default", "t")))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*", "*.*", "*.t", "web", "web.", ".t", "web.t*", "a.b.c", "a.b c.d", "``.t", "'a.b'"})
    void refusesAnyOtherForm(String grant) {
        assertThatThrownBy(() -> TableGrants.parse(List.of(grant))).hasMessageContaining("neither db.* nor db.table");
    }
}
