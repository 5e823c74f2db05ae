package io.shardgate.gateway.clickhouse.delivery.settling;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The messages are shortened from those of ClickHouse 26.7, except the last three. */
class InsertErrorsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            RowsRefused | 117 | Incorrect data: Sign = 3 (must be 1 or -1).
            RowsRefused | 117 | Cannot insert data into JSON column: Duplicate path found during parsing JSON object: b.
            RowsRefused | 117 | Invalid base64Decode value (!): while executing 'FUNCTION base64Decode(s : 0)
            RowsRefused |  32 | Attempt to read after eof: while executing 'FUNCTION toUInt32(s : 0)
            RowsRefused | 427 | cannot compile re2: while executing 'FUNCTION match(
            Incomplete  |  32 | while executing 'FUNCTION toUInt32(s : 0): while pushing to view a.v.
            NotWritten  | 117 | Type of 's' must be String, not UInt8: (while reading header)
            NotWritten  | 117 | Unknown column with name q found while reading data in Native format
            RowsRefused | 252 | Too many partitions for single INSERT block (more than 2).
            Unsettled   | 252 | Too many partitions for single INSERT block (more than 2): while pushing to view a.v.
            Unsettled   |  32 | Attempt to read after eof
            Unsettled   | 241 | Memory limit exceeded: while executing 'FUNCTION range(
            Unsettled   |  86 | Received error from remote server: while executing 'FUNCTION dictGet(
            """)
    void blamesTheRowsOnlyForWhatTheirValuesCause(String settlement, int code, String message) {
        Settlement actual = InsertErrors.ofFirstAttempt(new ClickHouseException(code, message));
        assertThat(actual.getClass().getSimpleName()).isEqualTo(settlement);
    }
}
