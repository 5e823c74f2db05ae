package io.shardgate.tcp;

import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.format.nativeformat.WireInput;
import io.shardgate.sql.ast.SqlEscapes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A setting or a parameter of a Query packet.
 *
 * @param isImportant whether a server that does not know the name must refuse the query
 * @param literal the value as it came, if this is a user's own setting or a parameter
 */
public record QuerySetting(
        String name,
        String value,
        boolean isImportant,
        @Nullable String literal) {
    /** The limit on one list, which is that on an HTTP form. */
    private static final int MAX_LIST_BYTES = 512 << 10;

    private static final int MAX_SETTINGS = 4096;
    private static final int IMPORTANT = 1;
    private static final int CUSTOM = 2;

    /** Writes it for a server that takes settings as strings. */
    public void writeTo(ByteWriter packet) {
        packet.writeString(name);
        packet.writeVarUInt((isImportant ? IMPORTANT : 0) | (literal == null ? 0 : CUSTOM));
        packet.writeString(literal == null ? value : literal);
    }

    /** Reads settings up to the empty name that ends them. */
    static List<QuerySetting> readAll(WireInput in, NativeRevision revision) throws IOException {
        List<QuerySetting> settings = new ArrayList<>();
        long end = in.offset() + MAX_LIST_BYTES;
        while (true) {
            String name = in.readString("a setting's name", ClientPacket.MAX_NAME_BYTES);
            if (name.isEmpty()) {
                return settings;
            }
            if (settings.size() == MAX_SETTINGS) {
                throw ErrorCode.LIMIT_EXCEEDED.exception(
                        "A query has more than " + MAX_SETTINGS + " settings or parameters");
            }
            int room = (int) Math.max(0, end - in.offset());
            settings.add(
                    revision.has(Feature.SETTINGS_AS_STRINGS)
                            ? read(name, in, room)
                            : new QuerySetting(name, TypedSettings.readValue(name, in, room), true, null));
            if (in.offset() > end) {
                throw ErrorCode.LIMIT_EXCEEDED.exception(
                        "A query's settings or parameters are longer than " + MAX_LIST_BYTES + " bytes");
            }
        }
    }

    /** The value of a user's own setting, and so of a parameter, comes as a literal of SQL. */
    private static QuerySetting read(String name, WireInput in, int maxBytes) throws IOException {
        long flags = in.readVarUInt();
        String value = in.readString("the value of " + name, maxBytes);
        boolean isQuoted = (flags & CUSTOM) != 0 && value.length() > 1 && value.startsWith("'") && value.endsWith("'");
        return new QuerySetting(
                name,
                isQuoted ? SqlEscapes.unquote(value) : value,
                (flags & IMPORTANT) != 0,
                (flags & CUSTOM) != 0 ? value : null);
    }
}
