package io.shardgate.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsClauseTest {
    @Test
    void aValueMayBeMissingAMapOrTheKeywordDefault() {
        assertThat(SqlParser.statement("SET a, b = {}, c = {'t': 'x'}, d = DEFAULT, e = 'DEFAULT'"))
                .isEqualTo(new Statement.SetSettings(
                        Map.of("a", "1", "b", "{}", "c", "{'t':'x'}", "d", Settings.DEFAULT, "e", "DEFAULT")));
    }

    @Test
    void anAlterationMayFollowModifySetting() {
        Statement.AlterTable alter = (Statement.AlterTable)
                SqlParser.statement("ALTER TABLE t MODIFY SETTING a = 1, b = 2, ADD COLUMN c UInt8, RESET SETTING d");

        assertThat(alter.alterations()).hasSize(3);
    }

    @Test
    void aTablesClauseGivesTheStatementWhatIsNotTheTables() {
        Statement.WithSettings wrapped = (Statement.WithSettings) SqlParser.statement(
                "CREATE TABLE t (a UInt8) ORDER BY a SETTINGS async_insert = 1, max_threads = 2, misspelt = 3");

        assertThat(wrapped.settings()).isEqualTo(Map.of("max_threads", "2"));
        assertThat(((Statement.CreateTable) wrapped.statement()).storage().settings())
                .isEqualTo(Map.of("async_insert", "1", "misspelt", "3"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM (SELECT 1 %s)",
                "SELECT 1 IN (SELECT 1 %s)",
                "WITH one AS (SELECT 1 %s) SELECT * FROM one",
                "(SELECT 1 %s) UNION ALL SELECT 2"
            })
    void aSubqueryTakesOnlySettingsThatLeaveItsRowsAlone(String query) {
        assertThat(SqlParser.statement(query.formatted("SETTINGS max_threads = 1")))
                .isEqualTo(SqlParser.statement(query.formatted("")));
        assertThatThrownBy(() -> SqlParser.statement(query.formatted("SETTINGS limit = 1")))
                .hasMessageContaining("limit cannot be given to a subquery");
    }

    @Test
    void aViewCannotKeepASetting() {
        assertThatThrownBy(() -> SqlParser.statement("CREATE VIEW v AS SELECT * FROM t SETTINGS final = 1"))
                .hasMessageContaining("final cannot be given to a subquery or a view");
    }
}
