package io.shardgate.format.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.format.parquet.file.FileColumn;
import io.shardgate.format.parquet.file.LeafReader;
import io.shardgate.format.parquet.file.ParquetFile;
import io.shardgate.format.parquet.file.ReadBudget;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.settings.FormatSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads Parquet. A batch of rows is decoded and converted to the table's types, column by column. Its rows are then
 * handed out one by one, so that they form the same blocks as in any other format, whatever the file's row groups are.
 */
public final class ParquetReader extends RowReader {
    private static final int BATCH_ROWS = 1024;
    private static final int BATCH_BYTES = 1 << 20;

    private final ReaderInput source;
    private final ReadBudget budget;
    private final List<BoundColumn> bound = new ArrayList<>();
    private Column[] batch = {};
    private @Nullable ParquetFile file;
    private int maxBatchRows;
    private int batchRows;
    private int nextRow;

    /** @param index the position of the table's column */
    private record BoundColumn(int index, Assembler assembler) {}

    public ParquetReader(ReaderInput source) {
        super(source);
        this.source = source;
        budget = new ReadBudget(source.context(), source.files().maxDecodedBytes());
    }

    @Override
    protected void start() {
        try {
            file = new ParquetFile(source.files().opener().open(source.stream()), budget, source.maxNesting());
        } catch (IOException failure) {
            throw ShardgateException.of(failure);
        }
        ColumnBinder binder = new ColumnBinder(file, source, budget);
        long defaultRowBytes = 0;
        for (int i = 0; i < fields.size(); i++) {
            Assembler assembler = binder.bind(fields.get(i));
            if (assembler != null) {
                bound.add(new BoundColumn(i, assembler));
                defaultRowBytes += Assembler.defaultBytes(fields.get(i).type());
            }
        }
        if (bound.isEmpty()) {
            throw noneKnown(file.columns().children());
        }
        binder.forEachUnread(matcher::noteSkipped);
        file.checkDecodedSize();
        maxBatchRows = (int) Math.min(BATCH_ROWS, BATCH_BYTES / defaultRowBytes + 1);
        batch = new Column[bound.size()];
    }

    @Override
    public double shareRead() {
        return (double) row / (double) requireNonNull(file).rows();
    }

    @Override
    protected boolean readRow(InputBlockBuilder rows) {
        if (nextRow == batchRows && !readBatch()) {
            return false;
        }
        for (int i = 0; i < batch.length; i++) {
            int index = bound.get(i).index();
            if (ColumnLoops.isNull(batch[i], nextRow)) {
                rows.appendNull(index);
            } else {
                ColumnLoops.valuesOf(rows.column(index))
                        .appendRange(ColumnLoops.valuesOf(batch[i]), nextRow, nextRow + 1);
            }
        }
        nextRow++;
        return true;
    }

    private boolean readBatch() {
        Arrays.fill(batch, null);
        bound.forEach(each -> each.assembler().leaves().forEach(LeafReader::startBatch));
        budget.startBatch();
        nextRow = 0;
        batchRows = 0;
        try {
            while (batchRows < maxBatchRows
                    && budget.batchBytes() < BATCH_BYTES
                    && requireNonNull(file).nextRow()) {
                decodeRow();
                batchRows++;
            }
        } catch (ShardgateException unreadable) {
            throw located(unreadable, batchRows);
        }
        for (int i = 0; i < batch.length; i++) {
            column = bound.get(i).index();
            try {
                batch[i] = bound.get(i).assembler().assemble();
            } catch (ShardgateException misfit) {
                throw located(misfit, misfit.details().get("row") instanceof Long inBatch ? inBatch - 1 : 0);
            }
        }
        column = ColumnMatcher.NONE;
        return batchRows > 0;
    }

    private void decodeRow() {
        for (int i = 0; i < bound.size(); i++) {
            column = bound.get(i).index();
            List<LeafReader> leaves = bound.get(i).assembler().leaves();
            for (int leaf = 0; leaf < leaves.size(); leaf++) {
                leaves.get(leaf).readRow();
            }
        }
        column = ColumnMatcher.NONE;
        budget.endRow();
    }

    private ShardgateException located(ShardgateException error, long rowInBatch) {
        row += rowInBatch;
        return error.isTransient() ? error : withLocation(error);
    }

    private ShardgateException noneKnown(List<FileColumn> columns) {
        ShardgateException error =
                matcher.noneKnown(columns.stream().map(FileColumn::name).collect(joining(", ")));
        return settings.get(FormatSettings.PARQUET_IGNORE_CASE)
                ? error
                : error.withMessage(error.message() + ". Letter case counts, unless "
                        + FormatSettings.PARQUET_IGNORE_CASE.name() + "=1");
    }
}
