package io.shardgate.gateway.delivery.admin;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Writes parked rows so that an insert with the default settings reads the same values back. */
public final class ParkedRowsExport {
    /** JSON has no {@code nan} or {@code inf}, and a local time is ambiguous in the hour that repeats in autumn. */
    private static final Settings LOSSLESS = StatementSettings.DEFAULTS.with(Map.of(
            FormatSettings.JSON_QUOTE_DENORMALS.name(), "1", FormatSettings.DATE_TIME_OUTPUT_FORMAT.name(), "iso"));

    private ParkedRowsExport() {}

    /**
     * A value that its row omits, and that the shard was to compute, is left out of JSON lines. The other formats have
     * the same columns in every row, so there it is NULL if its type allows.
     *
     * @param masked the rows with their {@link OmissionMasks}
     */
    public static void write(Block masked, OutputFormat format, OutputStream out) throws IOException {
        if (format != OutputFormat.JSON_EACH_ROW) {
            format.write(BlockSource.of(OmissionMasks.toNulls(masked)), out, LOSSLESS);
            return;
        }
        InputBlock input = OmissionMasks.split(masked);
        Block rows = input.block();
        for (int from = 0, to; from < rows.rows(); from = to) {
            to = rows.rows();
            Set<String> omitted = new HashSet<>();
            for (int column = 0; column < rows.fields().size(); column++) {
                BitSet mask = input.omitted().get(column);
                int change = mask.get(from) ? mask.nextClearBit(from) : mask.nextSetBit(from);
                to = change < 0 ? to : Math.min(to, change);
                if (mask.get(from)) {
                    omitted.add(rows.fields().get(column).name());
                }
            }
            format.write(BlockSource.of(rows.withoutColumns(omitted::contains).slice(from, to)), out, LOSSLESS);
        }
    }
}
