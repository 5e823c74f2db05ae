package io.shardgate.schema.column;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.schema.LocalTable;
import io.shardgate.schema.TestSchemas;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The table was created with a, b and c. Then a was renamed to x, b was dropped, and a new a and b were added. */
class ColumnMappingTest {
    private final LocalTable table;

    ColumnMappingTest() throws IOException {
        table = TestSchemas.withHistory(
                        "x UInt8, c UInt8, a UInt8, b UInt8", "[1, 3, 4, 5]", "{\"1\": \"a\", \"2\": \"b\"}")
                .storageOf(TestSchemas.name("t"));
    }

    @Test
    void anIdDecidesBetweenColumnsThatHaveHadTheSameName() {
        assertThat(currentNames(field("a", 1), field("b", 2), field("c", 3))).containsExactly("x", "(dropped)", "c");
        assertThat(currentNames(field("a", 4), field("b", 5))).containsExactly("a", "b");
    }

    @Test
    void rowsWithoutIdsBelongToTheFirstColumnsOfTheirNames() {
        assertThat(currentNames(field("c", 0), field("b", 0), field("a", 0))).containsExactly("c", "(dropped)", "x");
    }

    @Test
    void aColumnThatOnlyTheDistributedTableHadGoesToTheOneThatWasAddedSince() {
        assertThat(currentNames(field("x", 1), field("a", 0), field("b", 0))).containsExactly("x", "a", "b");
        assertThat(currentNames(field("x", 0), field("c", 3))).containsExactly("x", "c");
    }

    @Test
    void anIdThatARestoredSchemaGaveToAnotherColumnIsNotTrusted() {
        assertThat(currentNames(field("c", 5))).containsExactly("c");
        assertThatThrownBy(() -> currentNames(field("z", 3))).hasMessageContaining("No such column z");
    }

    @Test
    void refusesAColumnThatTheTableHasNeverHad() {
        assertThatThrownBy(() -> currentNames(field("z", 0))).hasMessageContaining("No such column z");
        assertThatThrownBy(() -> currentNames(field("z", 6))).hasMessageContaining("No such column z");
        assertThatThrownBy(() -> currentNames(field("a", 1), field("x", 0))).hasMessageContaining("No such column x");
    }

    @Test
    void refusesAPartWhoseColumnHasAnotherType() {
        assertThatThrownBy(() -> table.layoutOfPart(List.of(new Field("c", SimpleType.STRING, 3)), Long.MAX_VALUE))
                .hasMessageContaining("column c with the type String");
    }

    private List<String> currentNames(Field... stored) {
        return table.mappingFrom(List.of(stored)).targets().stream()
                .map(target -> target.map(Field::name).orElse("(dropped)"))
                .toList();
    }

    private static Field field(String name, int id) {
        return new Field(name, SimpleType.UINT8, id);
    }
}
