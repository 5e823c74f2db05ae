package io.shardgate.schema.ttl;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.type.DataType;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Computes a column, and gives the type's default to the rows for which that fails. TTL needs this because the rows have
 * been acknowledged: a date that overflows in one of them must not stop the merges of all others.
 */
final class TolerantEvaluator {
    private final DataType type;
    private final Function<Block, Column> function;

    TolerantEvaluator(DataType type, Function<Block, Column> function) {
        this.type = type;
        this.function = function;
    }

    Column evaluate(Block rows) {
        return attempt(rows).orElseGet(() -> evaluateDistinct(rows));
    }

    /** A failure is slow, and most come from one placeholder, such as the greatest date, that many rows share. */
    private Column evaluateDistinct(Block rows) {
        RowHashes hashes = RowHashes.of(rows.columns(), rows.rows());
        Map<Hash128, Integer> numbers = new HashMap<>();
        int[] numberOfRow = new int[rows.rows()];
        int[] rowOfNumber = new int[rows.rows()];
        for (int row = 0; row < rows.rows(); row++) {
            numberOfRow[row] = numbers.computeIfAbsent(hashes.ofRow(row), unseen -> numbers.size());
            rowOfNumber[numberOfRow[row]] = row;
        }
        Column values = type.newColumn();
        appendByHalves(rows.gather(rowOfNumber, 0, numbers.size()), values);
        return values.gather(numberOfRow, 0, rows.rows());
    }

    private void appendByHalves(Block rows, Column values) {
        Optional<Column> computed = attempt(rows);
        if (computed.isPresent()) {
            values.appendRange(computed.get(), 0, rows.rows());
        } else if (rows.rows() == 1) {
            type.appendDefault(values);
        } else if (rows.rows() > 1) {
            appendByHalves(rows.slice(0, rows.rows() / 2), values);
            appendByHalves(rows.slice(rows.rows() / 2, rows.rows()), values);
        }
    }

    private Optional<Column> attempt(Block rows) {
        try {
            return Optional.of(function.apply(rows));
        } catch (ShardgateException failure) {
            if (failure.isTransient()) {
                throw failure;
            }
            return Optional.empty();
        }
    }
}
