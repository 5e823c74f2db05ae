package io.shardgate.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.format.rowbinary.RowBinaryWriters;
import io.shardgate.settings.Settings;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.DateTime64Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class FormatPropertiesTest {
    private static final Settings EXACT =
            FormatFixture.SETTINGS.with(Map.of("output_format_json_quote_denormals", "1"));
    /** The formats that can hold any columns. */
    private static final Set<InputFormat> FORMATS = EnumSet.complementOf(
            EnumSet.of(InputFormat.JSON_AS_STRING, InputFormat.JSON_AS_OBJECT, InputFormat.LINE_AS_STRING));

    private static final String SYNTAX = "\"'\\,;:\t\n\r[]{}()-.0e\0";

    @Property(tries = 400, seed = "1")
    void everyFormatReadsWhatItWrites(@ForAll long seed) {
        Block block = new RandomBlocks(new Random(seed)).next();
        for (InputFormat format : formatsFor(block)) {
            byte[] body = write(format, block);
            assertThat(FormatFixture.write(
                            "RowBinary",
                            FormatFixture.of(format, block.fields()).block(body)))
                    .as(() -> format + " of " + block.fields() + ":\n" + new String(body, UTF_8))
                    .isEqualTo(FormatFixture.write("RowBinary", block));
        }
    }

    @Property(tries = 1000, seed = "2")
    void damagedBodiesGiveValidRowsOrACataloguedError(@ForAll long seed) {
        Random random = new Random(seed);
        Block block = new RandomBlocks(random).next();
        for (InputFormat format : formatsFor(block)) {
            FormatFixture reading = FormatFixture.of(format, block.fields())
                    .with("input_format_allow_errors_num", random.nextBoolean() ? "0" : "1000");
            Block read;
            try {
                read = reading.block(damage(write(format, block), random));
            } catch (ShardgateException refused) {
                assertThat(refused.isTransient()).as(refused::message).isFalse();
                continue;
            }
            // RowBinary checks every value against its type.
            Block checked = FormatFixture.of(InputFormat.ROW_BINARY, block.fields())
                    .block(FormatFixture.write("RowBinary", read));
            assertThat(checked.rows()).isEqualTo(read.rows());
        }
    }

    /** With 7 or 8 digits, a time may be later than Parquet's nanoseconds go. */
    private static List<InputFormat> formatsFor(Block block) {
        boolean mayBeTooLate = block.fields().stream()
                .flatMap(field -> field.type().leaves())
                .anyMatch(type ->
                        type instanceof DateTime64Type time && (time.precision() == 7 || time.precision() == 8));
        return FORMATS.stream()
                .filter(format -> format != InputFormat.PARQUET || !mayBeTooLate)
                .toList();
    }

    private static byte[] write(InputFormat format, Block block) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        if (format == InputFormat.CSV) {
            // CSV has no escape for a NUL, which is refused at the start of text without a mark.
            body.writeBytes("\uFEFF".getBytes(UTF_8));
        }
        if (format != InputFormat.ROW_BINARY_WITH_DEFAULTS) {
            body.writeBytes(FormatFixture.write(OutputFormat.named(format.formatName()), block, EXACT));
            return body.toByteArray();
        }
        try {
            RowBinaryWriters.writeWithDefaults(InputBlock.complete(block), body);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return body.toByteArray();
    }

    private static byte[] damage(byte[] body, Random random) {
        StringBuilder bytes = new StringBuilder(new String(body, ISO_8859_1));
        for (int edits = 1 + random.nextInt(3); edits > 0 && !bytes.isEmpty(); edits--) {
            int at = random.nextInt(bytes.length());
            switch (random.nextInt(7)) {
                case 0 -> bytes.setLength(at);
                case 1, 2 -> bytes.deleteCharAt(at);
                case 3, 4 -> bytes.insert(at, SYNTAX.charAt(random.nextInt(SYNTAX.length())));
                default -> bytes.setCharAt(at, (char) random.nextInt(256));
            }
        }
        return bytes.toString().getBytes(ISO_8859_1);
    }
}
