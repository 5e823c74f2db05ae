package io.shardgate.gateway.clickhouse.encoding;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.compression.Compression;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.protocol.Piece;
import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/**
 * Encodes pieces of one table as one insert, which ClickHouse takes as one block with the rows in the pieces' order. The
 * same pieces and the same catalog give the same bytes.
 */
public final class InsertEncoder {
    private InsertEncoder() {}

    /**
     * Whether two pieces can go to the server in one insert. Together they may still touch too many partitions, which
     * the server refuses before it writes to the table.
     */
    public static boolean canShare(Piece one, Piece other, ServerCatalog server) {
        return one.table().equals(other.table())
                && PinnedSettings.agree(one, other)
                && (server.fillsSomeRows()
                        || one.rows().fields().equals(other.rows().fields()));
    }

    /**
     * Encodes one or more pieces that {@linkplain #canShare can share} an insert. If they have no rows, neither has the
     * result, which then need not be sent.
     *
     * @throws ShardgateException if the server lacks the table or a column, if a value would change in its column's
     *     present type, or with the table's {@linkplain WritePath#refusal refusal}
     */
    public static EncodedInsert encode(List<Piece> pieces, ServerCatalog server) {
        TableName name = pieces.get(0).table();
        WritePath path = server.writePathOf(name)
                .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("Table " + name + " does not exist"));
        if (path.refusal().isPresent()) {
            throw path.refusal().get();
        }
        List<Block> blocks =
                pieces.stream().map(Piece::rows).filter(rows -> rows.rows() > 0).toList();
        if (blocks.isEmpty()) {
            return new EncodedInsert("", Map.of(), List.of(), 0, new byte[0]);
        }
        InputBlock rows = new BlockJoiner(path.table(), server.zone()).join(blocks);
        BodyFormat format = BodyFormat.choose(rows, server);
        Map<String, String> settings =
                PinnedSettings.of(pieces.get(0), path, rows.block().rows());
        settings.putAll(format.settings());
        List<String> columns = rows.block().fields().stream().map(Field::name).toList();
        if (path.table().columns().stream().anyMatch(each -> !each.isInsertable() && columns.contains(each.name()))) {
            settings.put("insert_allow_materialized_columns", "1");
        }
        String statement = "INSERT INTO " + quote(name.database()) + "." + quote(name.table())
                + columns.stream().map(InsertEncoder::quote).collect(joining(", ", " (", ")")) + " FORMAT "
                + format.formatName();
        return new EncodedInsert(
                statement,
                settings,
                rows.block().fields(),
                rows.block().rows(),
                compressed(rows, path.table(), format));
    }

    private static byte[] compressed(InputBlock rows, ServerTable table, BodyFormat format) {
        ByteArrayOutputStream body =
                new ByteArrayOutputStream((int) Math.min(1 << 20, rows.block().byteSize() / 4));
        try (OutputStream out = Compression.BLOCKS.compress(body)) {
            format.write(rows, table, out);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return body.toByteArray();
    }

    /** Every name is quoted, because ClickHouse's keywords are not ours. */
    private static String quote(String name) {
        return SqlEscapes.quote(name, '`');
    }
}
