package io.shardgate.gateway.clickhouse.encoding;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.nativeformat.NativeWriter;
import io.shardgate.format.rowbinary.BinaryPrimitives;
import io.shardgate.format.rowbinary.RowBinaryWriters;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.NullableType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * How an insert's body is written. Each way names the columns' types, so a server whose table has changed since refuses
 * the body and never converts it.
 */
enum BodyFormat {
    /** One Native block, for rows that omit nothing. */
    NATIVE("Native") {
        @Override
        Map<String, String> settings() {
            return nativeSettings(false);
        }

        @Override
        void write(InputBlock rows, ServerTable table, OutputStream out) throws IOException {
            writeNative(rows.block(), new TextBuffer(), out);
        }
    },

    /** Rows that say of each value whether it is omitted. */
    WITH_DEFAULTS("RowBinaryWithNamesAndTypesAndDefaults") {
        @Override
        Map<String, String> settings() {
            return Map.of(
                    "input_format_with_names_use_header", "1",
                    "input_format_with_types_use_header", "1",
                    "input_format_binary_decode_types_in_binary_format", "0",
                    "input_format_binary_read_json_as_string", "1",
                    "format_binary_max_string_size", "0",
                    "format_binary_max_array_size", "0");
        }

        @Override
        void write(InputBlock rows, ServerTable table, OutputStream out) throws IOException {
            List<Field> fields = rows.block().fields();
            TextBuffer header = new TextBuffer();
            BinaryPrimitives.writeVarUInt(fields.size(), header);
            fields.forEach(field -> BinaryPrimitives.writeName(field.name(), header));
            // Unlike for Native, the server compares the types by their spelling, so they are spelled as it does.
            fields.forEach(field -> BinaryPrimitives.writeName(
                    table.column(field.name()).orElseThrow().type(), header));
            out.write(header.bytes(), 0, header.end());
            RowBinaryWriters.writeWithDefaults(rows, out);
        }
    },

    /**
     * For a server without that format, an omitted value is a NULL. Where the type does not allow that, each run of rows
     * that omit the same columns is a Native block without them, and the server joins the blocks again.
     */
    NATIVE_RUNS("Native") {
        @Override
        Map<String, String> settings() {
            return nativeSettings(true);
        }

        @Override
        void write(InputBlock rows, ServerTable table, OutputStream out) throws IOException {
            InputBlock rest = withNullsForOmitted(rows);
            Block block = rest.block();
            TextBuffer buffer = new TextBuffer();
            for (int start = 0, end; start < block.rows(); start = end) {
                end = endOfRun(rest, start);
                int first = start;
                Block run = block.slice(start, end)
                        .withoutColumns(
                                name -> rest.omitted().get(block.indexOf(name)).get(first));
                if (run.fields().isEmpty()) {
                    throw ErrorCode.NOT_IMPLEMENTED.exception(
                            "A row has no value at all, which this version of ClickHouse cannot be sent");
                }
                writeNative(run, buffer, out);
            }
        }
    };

    private final String formatName;

    BodyFormat(String formatName) {
        this.formatName = formatName;
    }

    static BodyFormat choose(InputBlock rows, ServerCatalog server) {
        if (rows.omitted().stream().allMatch(BitSet::isEmpty)) {
            return NATIVE;
        }
        if (!server.fillsSomeRows()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("ClickHouse " + server.version()
                    + " cannot fill a default in only some rows of a block. Upgrade it to 23.3 or later");
        }
        return server.formats().contains(WITH_DEFAULTS.formatName) ? WITH_DEFAULTS : NATIVE_RUNS;
    }

    String formatName() {
        return formatName;
    }

    abstract Map<String, String> settings();

    abstract void write(InputBlock rows, ServerTable table, OutputStream out) throws IOException;

    private static Map<String, String> nativeSettings(boolean nullIsOmitted) {
        return Map.of(
                "input_format_native_allow_types_conversion", "0",
                "input_format_native_decode_types_in_binary_format", "0",
                "input_format_null_as_default", nullIsOmitted ? "1" : "0");
    }

    private static void writeNative(Block block, TextBuffer buffer, OutputStream out) throws IOException {
        Settings settings =
                StatementSettings.DEFAULTS.with(Map.of(FormatSettings.NATIVE_WRITE_JSON_AS_STRING.name(), "1"));
        FormatOutput output = new FormatOutput(block.fields(), settings, buffer, out);
        new NativeWriter(output).write(block);
        output.flush();
    }

    /** Turns omitted values into NULLs wherever the type allows, and keeps the other omissions. */
    private static InputBlock withNullsForOmitted(InputBlock rows) {
        List<Field> fields = new ArrayList<>(rows.block().fields());
        List<Column> columns = new ArrayList<>(rows.block().columns());
        List<BitSet> omitted = new ArrayList<>(rows.omitted());
        for (int i = 0; i < fields.size(); i++) {
            DataType type = fields.get(i).type();
            DataType base = type.baseType();
            if (!omitted.get(i).isEmpty()
                    && !type.isNullable()
                    && base.canBeNullable()
                    && !(base instanceof JsonType)) {
                DataType nullable = new NullableType(base);
                fields.set(i, fields.get(i).withType(type.equals(base) ? nullable : new LowCardinalityType(nullable)));
                columns.set(i, new NullableColumn(columns.get(i), omitted.get(i)));
                omitted.set(i, new BitSet(0));
            }
        }
        return new InputBlock(new Block(fields, columns, rows.block().rows()), omitted);
    }

    private static int endOfRun(InputBlock rows, int start) {
        int end = rows.block().rows();
        for (BitSet omitted : rows.omitted()) {
            int change = omitted.get(start) ? omitted.nextClearBit(start) : omitted.nextSetBit(start);
            end = change < 0 ? end : Math.min(end, change);
        }
        return end;
    }
}
