package io.shardgate.interpreter;

import io.shardgate.sql.ast.TableName;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** Defines {@code system.mutations}, with all of ClickHouse's columns. Those that mean nothing here are empty. */
public final class MutationsTable {
    private static final DataType STRINGS = new ArrayType(SimpleType.STRING);

    public record Row(
            TableName table,
            String id,
            String command,
            Instant created,
            List<String> partsToDo,
            boolean isDone,
            String failedPart,
            Instant failTime,
            String failReason,
            String failCode) {}

    private MutationsTable() {}

    public static SystemTable of(Supplier<List<Row>> rows) {
        return SystemTable.of("mutations", rows)
                .table(Row::table)
                .text("mutation_id", Row::id)
                .text("command", Row::command)
                .time("create_time", Row::created)
                .empty("block_numbers.partition_id", STRINGS)
                .empty("block_numbers.number", new ArrayType(SimpleType.INT64))
                .empty("parts_in_progress_names", STRINGS)
                .texts("parts_to_do_names", Row::partsToDo)
                .number("parts_to_do", SimpleType.INT64, row -> row.partsToDo().size())
                .empty("parts_postpone_reasons", new MapType(SimpleType.STRING, SimpleType.STRING))
                .flag("is_done", Row::isDone)
                .empty("is_killed", SimpleType.UINT8)
                .text("latest_failed_part", Row::failedPart)
                .time("latest_fail_time", Row::failTime)
                .text("latest_fail_reason", Row::failReason)
                .text("latest_fail_error_code_name", Row::failCode)
                .build();
    }
}
