package io.shardgate.gateway.clickhouse.delivery.seal;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.ByteReader;
import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.format.InputContext;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Reads the rows back from a seal's body, for an operator who has to decide about them. */
public final class SealedRows {
    private static final Settings SETTINGS =
            StatementSettings.DEFAULTS.with(Map.of(FormatSettings.BINARY_READ_JSON_AS_STRING.name(), "1"));

    private SealedRows() {}

    /** Returns the rows as a piece has them, with {@link OmissionMasks} for the values that ClickHouse computes. */
    public static Block of(String statement, Map<String, String> columns, byte[] body) throws IOException {
        List<Field> fields = columns.entrySet().stream()
                .map(column -> new Field(column.getKey(), SqlParser.type(column.getValue())))
                .toList();
        byte[] data;
        try (InputStream plain =
                Compression.BLOCKS.decompress(new ByteArrayInputStream(body), new MemoryBudget(Long.MAX_VALUE))) {
            data = plain.readAllBytes();
        }
        boolean isNative = statement.endsWith(" " + InputFormat.NATIVE.formatName());
        int start = isNative ? 0 : headerLength(data);
        InputBlock rows = (isNative ? InputFormat.NATIVE : InputFormat.ROW_BINARY_WITH_DEFAULTS)
                .open(
                        new ByteArrayInputStream(data, start, data.length - start),
                        fields,
                        SETTINGS,
                        new InputContext(Instant.EPOCH, null, PackedPiece.MAX_BYTES))
                .read(Integer.MAX_VALUE, Long.MAX_VALUE);
        return OmissionMasks.attach(requireNonNull(rows));
    }

    /** The other format begins with the columns' names and types. */
    private static int headerLength(byte[] data) {
        ByteReader in = new ByteReader("The body of a seal", data);
        for (long texts = 2 * in.readVarUInt(); texts > 0; texts--) {
            in.consume(in.readVarUInt());
        }
        return in.consume(0);
    }
}
