package io.shardgate.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Builds schemas for tests, from DDL or from stored JSON. */
public final class TestSchemas {
    private TestSchemas() {}

    /** A schema of format 2. */
    public static Schema of(String... statements) {
        return apply(Schema.INITIAL.upgraded(), statements);
    }

    /** Applies DDL. The query of a view is taken to return the columns of its source. */
    public static Schema apply(Schema schema, String... statements) {
        Schema changed = schema;
        for (String sql : statements) {
            changed = SchemaChange.apply(
                    changed,
                    (Statement.Ddl) SqlParser.statement(sql),
                    "default",
                    (query, known) -> known.table(
                                    QueryRewriter.tablesIn(query).get(0).name())
                            .columns()
                            .fields());
        }
        return changed;
    }

    public static Schema fromJson(String json) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(json.getBytes(UTF_8));
        }
        return SchemaCodec.decode(bytes.toByteArray(), Schema.INITIAL);
    }

    public static String toJson(Schema schema) throws IOException {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(SchemaCodec.encode(schema)))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** A schema with one table {@code t}, whose columns have the given IDs and original names. */
    public static Schema withHistory(String columns, String ids, String originalNames) throws IOException {
        return fromJson("""
                {"format": 2, "content": {"version": 9, "upgradedAt": 1, "databases": ["default"], "tables": [{
                  "id": "00000000-0000-0000-0000-000000000001", "addedColumns": {},
                  "sql": "CREATE TABLE default.t (%s) ENGINE = MergeTree ORDER BY tuple()",
                  "columnIds": %s, "originalNames": %s}]}}""".formatted(columns, ids, originalNames));
    }

    public static TableName name(String table) {
        return new TableName("default", table);
    }
}
