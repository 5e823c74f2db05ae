package io.shardgate.query.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlterationOrderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CLEAR COLUMN a, MODIFY COLUMN b UInt8                     | [1, 0]
            ADD COLUMN c UInt8, CLEAR COLUMN a, MODIFY COLUMN b UInt8 | [0, 2, 1]
            CLEAR COLUMN a, DROP COLUMN a, MODIFY COLUMN b UInt8      | [2, 0, 1]
            CLEAR COLUMN a, MODIFY COLUMN a UInt8                     | [0, 1]
            CLEAR COLUMN n, MODIFY COLUMN `n.x` Array(UInt8)          | [0, 1]
            DELETE WHERE b > 255, MODIFY COLUMN b UInt8               | [0, 1]
            CLEAR COLUMN a, MODIFY COLUMN b DEFAULT 1                 | [0, 1]
            """)
    void aChangeOfTypeGoesAheadOfWhatItDoesNotDependOn(String alterations, String order) {
        List<Alteration> written =
                ((Statement.AlterTable) SqlParser.statement("ALTER TABLE t " + alterations)).alterations();

        assertThat(AlterationOrder.of(written).stream().map(written::indexOf).toList())
                .hasToString(order);
    }
}
