package io.shardgate.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.LittleEndian;
import io.shardgate.format.FormatFixture;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** The files that {@code generate.py} has written with Arrow, Spark, DuckDB and ClickHouse. */
final class SampleFiles {
    /** The table of the files that are named {@code *-orders-*}. */
    static final FormatFixture ORDERS = table(
            "id UInt32",
            "name Nullable(String)",
            "price Nullable(Decimal(12, 2))",
            "day Nullable(Date32)",
            "at Nullable(DateTime64(6))",
            "ratio Nullable(Float64)",
            "ok Nullable(Bool)",
            "tags Array(Nullable(String))",
            "counts Map(String, Nullable(Int32))",
            "place Tuple(city Nullable(String), lat Nullable(Float32))",
            "items.sku Array(String)",
            "items.qty Array(Int16)",
            "grid Array(Array(Int64))");

    private SampleFiles() {}

    static FormatFixture table(String... columns) {
        return FormatFixture.of("Parquet", columns);
    }

    static byte[] file(String name) {
        try (InputStream file = SampleFiles.class.getResourceAsStream(name + ".parquet")) {
            return file.readAllBytes();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Writes a file of one column, from rows in the format Values. */
    static byte[] written(String column, String rows) {
        return FormatFixture.write("Parquet", FormatFixture.of("Values", column).block(rows.getBytes(UTF_8)));
    }

    static FileMetaData footerOf(byte[] file) throws IOException {
        return Util.readFileMetaData(new ByteArrayInputStream(file, footerStart(file), file.length));
    }

    static byte[] withFooter(byte[] file, Consumer<FileMetaData> change) throws IOException {
        FileMetaData footer = footerOf(file);
        change.accept(footer);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Util.writeFileMetaData(footer, bytes);
        return join(Arrays.copyOf(file, footerStart(file)), bytes.toByteArray());
    }

    /** @param pages begins with the magic number */
    static byte[] join(byte[] pages, byte[] footer) {
        return ByteBuffer.allocate(pages.length + footer.length + 8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(pages)
                .put(footer)
                .putInt(footer.length)
                .put("PAR1".getBytes(UTF_8))
                .array();
    }

    private static int footerStart(byte[] file) {
        return file.length - 8 - LittleEndian.readInt(file, file.length - 8);
    }
}
