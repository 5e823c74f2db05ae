package io.shardgate.tcp;

import io.shardgate.compression.CompressedBlockOutputStream;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.format.nativeformat.WireInput;
import io.shardgate.io.Spool;
import io.shardgate.settings.StatementSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A client's query. Its text is spooled, because the rows of an insert may be in it.
 *
 * @param id empty if the client gave none
 * @param parameters the values of the placeholders, escaped as in TabSeparated
 * @param isSecondary whether a ClickHouse server sends it, as a part of a query that it runs
 * @param stage how far the query is to be run
 * @param isCompressed whether the blocks of both sides are
 */
public record QueryPacket(
        String id,
        List<QuerySetting> settings,
        Map<String, String> parameters,
        boolean isSecondary,
        long stage,
        boolean isCompressed,
        Spool text) {
    private static final int FINAL_STAGE = 2;

    /** Reads what follows the packet's type. */
    static QueryPacket read(WireInput in, NativeRevision revision, Spool text, long maxTextBytes) throws IOException {
        String id = in.readString("the query's ID", ClientPacket.MAX_NAME_BYTES);
        boolean isSecondary = ClientInfo.readIsSecondary(in, revision);
        List<QuerySetting> settings = QuerySetting.readAll(in, revision);
        ClientInfo.skipStrings(in, revision.has(Feature.INTERSERVER_SECRET) ? 1 : 0);
        long stage = in.readVarUInt();
        boolean isCompressed = in.readCount("The flag for compression", 1) == 1;
        in.transferTo(text, in.readCount("The length of the query (shardgate.limits.body)", maxTextBytes));
        Map<String, String> parameters = new HashMap<>();
        if (revision.has(Feature.PARAMETERS)) {
            QuerySetting.readAll(in, revision).forEach(each -> parameters.put(each.name(), each.value()));
        }
        return new QueryPacket(id, settings, parameters, isSecondary, stage, isCompressed, text);
    }

    /** False if a ClickHouse server asks for a partial result, to merge with other shards'. */
    boolean wantsFinalResult() {
        return stage == FINAL_STAGE;
    }

    /** The settings for a statement that Shardgate runs. As in ClickHouse, only an important one must be known. */
    public Map<String, String> ownSettings() throws IOException {
        Set<String> ignored = isSecondary ? SecondaryQuerySettings.ignoredIn(text) : Set.of();
        Map<String, String> own = new HashMap<>();
        for (QuerySetting setting : settings) {
            if (!ignored.contains(setting.name())
                    && (setting.isImportant() || StatementSettings.REGISTRY.knows(setting.name()))) {
                own.put(setting.name(), setting.value());
            }
        }
        return own;
    }

    /** Gives the stream to which the bytes of one block of the answer are written. */
    UnaryOperator<OutputStream> compression() {
        if (!isCompressed) {
            return UnaryOperator.identity();
        }
        boolean wantsZstd = settings.stream()
                .anyMatch(each -> each.name().equals("network_compression_method")
                        && each.value().equalsIgnoreCase("zstd"));
        return wantsZstd ? CompressedBlockOutputStream::zstd : CompressedBlockOutputStream::lz4;
    }
}
