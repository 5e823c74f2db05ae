package io.shardgate.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class ShardgateExceptionTest {
    @Test
    void aWrappedFailureKeepsItsCodeAndAForeignOneIsTransient() {
        ShardgateException known = ErrorCode.UNKNOWN_TABLE.exception("No table");
        ShardgateException disk = ShardgateException.of(new UncheckedIOException(new IOException("full")));
        ShardgateException bug = ShardgateException.of(new IllegalStateException());

        assertThat(ShardgateException.of(new CompletionException(known))).isSameAs(known);
        assertThat(disk.code()).isEqualTo(ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR);
        assertThat(bug.code()).isEqualTo(ErrorCode.LOGICAL_ERROR);
        assertThat(List.of(disk, bug)).allMatch(ShardgateException::isTransient);
    }

    @Test
    void aRewordedErrorKeepsItsKindAndDetails() {
        ShardgateException error = ErrorCode.TOO_FEW_LIVE_REPLICAS
                .exception("First")
                .withKind(ErrorKind.INVALID)
                .withDetail("row", 3)
                .withMessage("Second");

        assertThat(error.kind()).isEqualTo(ErrorKind.INVALID);
        assertThat(error.details()).isEqualTo(Map.of("row", 3));
        assertThat(error.describe()).isEqualTo("Code: 285. DB::Exception: Second. (TOO_FEW_LIVE_REPLICAS)");
    }

    @Test
    void eachCodeHasItsOwnNumber() {
        assertThat(ErrorCode.values()).allMatch(code -> ErrorCode.of(code.number()) == code);
        assertThat(ErrorCode.of(123_456)).isEqualTo(ErrorCode.LOGICAL_ERROR);
    }
}
