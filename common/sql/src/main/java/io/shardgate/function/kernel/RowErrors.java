package io.shardgate.function.kernel;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Builds the errors that one row causes. They carry the row's number, from 1, as the detail {@code row}. */
public final class RowErrors {
    private static final String ROW = "row";

    private RowErrors() {}

    public static ShardgateException inRow(int row, ShardgateException failure) {
        return failure.withDetail(ROW, row + 1L);
    }

    public static ShardgateException doesNotFit(Column column, int row, DataType from, DataType to) {
        TextBuffer text = new TextBuffer();
        TextCodecs.printer(from).print(column, row, text);
        String value = ParseErrors.excerpt(text.bytes(), 0, text.end());
        return inRow(
                row,
                ErrorCode.CANNOT_CONVERT_TYPE
                        .exception("The " + from + " value " + value + " does not fit " + to)
                        .withDetail("value", value));
    }

    public static ShardgateException overflow(int row, DataType type) {
        return inRow(
                row,
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE.exception("A result is outside the range of " + type));
    }

    public static ShardgateException divisionByZero() {
        return ErrorCode.ILLEGAL_DIVISION.exception("Division by zero");
    }

    /**
     * Runs work on a subset of a block's rows. If a row fails, {@code origin} translates its index in the subset, so
     * that the error names the row of the block.
     */
    public static <T> T withOriginalRows(IntUnaryOperator origin, Supplier<T> work) {
        try {
            return work.get();
        } catch (ShardgateException e) {
            throw e.details().get(ROW) instanceof Long row ? inRow(origin.applyAsInt(row.intValue() - 1), e) : e;
        }
    }
}
