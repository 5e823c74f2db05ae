package io.shardgate.sql.parser;

import static io.shardgate.sql.ast.PartitionSelector.ALL;
import static io.shardgate.sql.parser.SqlParser.expression;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.sql.ast.PartitionCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.ast.TtlRule;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The statements that expire, erase, reshape and swap stored data. */
class LifecycleStatementsTest {
    private static final TableName A = new TableName("", "a");
    private static final TableName B = new TableName("d", "b");

    @Test
    void everyKindOfTtlIsPrintedAsItIsRead() {
        String column = "v UInt8 DEFAULT 1 COMMENT 'c' CODEC(LZ4) TTL d + toIntervalDay(1)";
        String storage = "ENGINE = MergeTree ORDER BY d TTL d, delete WHERE v IN (1, 2), d TO DISK IF EXISTS 'it\\'s',"
                + " d TO VOLUME 'cold', d RECOMPRESS CODEC(ZSTD(3)) SETTINGS ttl_only_drop_parts = 1";
        Statement.CreateTable table =
                (Statement.CreateTable) SqlParser.statement("CREATE TABLE t (" + column + ") " + storage);
        Statement.CreateView view = (Statement.CreateView) SqlParser.statement("CREATE MATERIALIZED VIEW v "
                + SqlPrinter.print(Objects.requireNonNull(table.storage())) + " AS SELECT d FROM t");

        assertThat(SqlPrinter.print(table.columns().get(0))).isEqualTo(column);
        assertThat(table.storage().ttl()).hasSize(5);
        assertThat(view.storage()).isEqualTo(table.storage());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE WHERE a = 1",
                "DELETE IN PARTITION ID '1' WHERE a",
                "UPDATE a = b, `n.x` = [] IN PARTITION (1, 2) WHERE delete",
                "CLEAR COLUMN IF EXISTS a IN PARTITION 1",
                "MATERIALIZE COLUMN a",
                "MATERIALIZE TTL IN PARTITION '2026-01-01'"
            })
    void aMutationIsPrintedAsItIsRead(String text) {
        MutationCommand command = SqlParser.mutation(text);

        assertThat(SqlParser.mutation(SqlPrinter.print(command))).isEqualTo(command);
        assertThat(alterations(text + ", (" + text + "), " + text))
                .hasSize(3)
                .containsOnly(new Alteration.Mutate(command));
    }

    @Test
    void deleteFromAndUpdateAreShortFormsOfAlterTable() {
        assertThat(SqlParser.statement("DELETE FROM t ON CLUSTER c IN PARTITION 1 WHERE a"))
                .usingRecursiveComparison()
                .ignoringFields("alterations.isDeleteFrom")
                .isEqualTo(SqlParser.statement("ALTER TABLE t ON CLUSTER c DELETE IN PARTITION 1 WHERE a"));
        assertThat(((Statement.AlterTable) SqlParser.statement("UPDATE t SET a = b IN PARTITION (1, 2) WHERE c"))
                        .mutations())
                .containsExactly(new MutationCommand.Update(
                        List.of(new MutationCommand.Assignment("a", expression("b"))),
                        new PartitionSelector.ByValue(expression("(1, 2)")),
                        expression("c")));
    }

    @Test
    void alterationsKeepTheirClauses() {
        ColumnDefinition untyped = ColumnDefinition.of(new Field("a", ColumnDefinition.UNTYPED));
        assertThat(alterations("""
                        DROP COLUMN IF EXISTS n.x, RENAME COLUMN a TO b, ALTER COLUMN a TYPE String AFTER b,
                        MODIFY COLUMN IF EXISTS a FIRST, MODIFY COLUMN a TTL d, MODIFY COLUMN a COMMENT '',
                        MODIFY COLUMN a REMOVE TTL, MODIFY COLUMN a RESET SETTING s, MODIFY ORDER BY (a, b DESC),
                        MODIFY TTL d DELETE WHERE a, e, REMOVE TTL"""))
                .containsExactly(
                        new Alteration.DropColumn("n.x", true),
                        new Alteration.RenameColumn("a", false, "b"),
                        new Alteration.ModifyColumn(
                                ColumnDefinition.of(new Field("a", SimpleType.STRING)), false, false, "b"),
                        new Alteration.ModifyColumn(untyped, true, true, ""),
                        new Alteration.ModifyColumn(untyped.withTtl(expression("d")), false, false, ""),
                        new Alteration.ModifyColumn(untyped, false, false, ""),
                        new Alteration.CommentColumn("a", false, ""),
                        new Alteration.RemoveColumnProperty("a", false, Alteration.ColumnProperty.TTL),
                        new Alteration.ModifyColumnSettings("a", false, Map.of(), List.of("s")),
                        new Alteration.ModifyOrderBy(List.of(expression("a"), expression("b")), Set.of(1)),
                        new Alteration.ModifyTtl(List.of(
                                new TtlRule.Delete(expression("d"), expression("a")),
                                new TtlRule.Delete(expression("e"), null))),
                        new Alteration.ModifyTtl(List.of()));
        assertThat(alterations("MODIFY QUERY SELECT a, b FROM s"))
                .containsExactly(new Alteration.ModifyQuery(SqlParser.select("SELECT a, b FROM s")));
    }

    @Test
    void commandsOnPartitionsKeepTheirClauses() {
        assertThat(((Statement.AlterPartitions) SqlParser.statement("""
                        ALTER TABLE t DROP PARTITION ALL, DETACH PARTITION ID 'x', DROP DETACHED PARTITION ALL,
                        ATTACH PARTITION tuple(), ATTACH PARTITION ALL FROM a, (REPLACE PARTITION ALL FROM d.b),
                        MOVE PARTITION ALL TO TABLE a""")).commands())
                .containsExactly(
                        new PartitionCommand.Drop(ALL),
                        new PartitionCommand.Detach(new PartitionSelector.ById("x")),
                        new PartitionCommand.DropDetached(ALL),
                        new PartitionCommand.Attach(new PartitionSelector.ByValue(expression("tuple()"))),
                        new PartitionCommand.AttachFrom(ALL, A),
                        new PartitionCommand.Replace(ALL, B),
                        new PartitionCommand.Move(ALL, A));
    }

    @Test
    void statementsOnTablesKeepTheirClauses() {
        Map<String, Statement> expected = Map.of(
                "RENAME TABLE a TO d.b, IF EXISTS d.b TO a ON CLUSTER c",
                new Statement.RenameTables(
                        List.of(new Statement.Renaming(A, B, false), new Statement.Renaming(B, A, true)), "c"),
                "RENAME DATABASE a TO b",
                new Statement.RenameDatabase("a", false, "b", ""),
                "EXCHANGE TABLES a AND d.b",
                new Statement.ExchangeTables(List.of(new Statement.Exchange(A, B)), ""),
                "DETACH TABLE IF EXISTS a ON CLUSTER c PERMANENTLY SYNC",
                new Statement.DetachTable(A, true, "c", false),
                "ATTACH TABLE IF NOT EXISTS a",
                new Statement.AttachTable(A, true, ""),
                "UNDROP TABLE a UUID 'u'",
                new Statement.UndropTable(A, "u", ""),
                "DROP DATABASE d NO DELAY",
                new Statement.DropDatabase("d", false, "", true),
                "KILL MUTATION WHERE a = 'b' TEST FORMAT CSV",
                new Statement.KillMutation("", expression("a = 'b'"), true, "CSV"),
                "SYSTEM STOP TTL MERGES a",
                new Statement.SwitchMerges(A, "", true, true));
        expected.forEach(
                (sql, statement) -> assertThat(SqlParser.statement(sql)).isEqualTo(statement));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t MODIFY COLUMN a",
                "ALTER TABLE t DELETE",
                "KILL MUTATION WHERE 1 SOON",
                "CREATE TABLE t (d Date) ORDER BY d TTL d TTL d",
                "CREATE TABLE t (d Date, a TTL d) ORDER BY d"
            })
    void aMistakeIsASyntaxError(String sql) {
        assertThatThrownBy(() -> SqlParser.statement(sql)).hasMessageContaining("Syntax error");
    }

    private static List<Alteration> alterations(String text) {
        return ((Statement.AlterTable) SqlParser.statement("ALTER TABLE t " + text)).alterations();
    }
}
