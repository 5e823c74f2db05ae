package io.shardgate.tcp;

import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.format.nativeformat.WireInput;
import java.io.IOException;

/** The part of a Query packet that describes its client. It grants nothing, since the Hello has named the user. */
final class ClientInfo {
    private static final int NO_QUERY = 0;
    private static final int SECONDARY_QUERY = 2;
    private static final int TCP = 1;
    private static final int HTTP = 2;
    private static final int MAX_TEXT_BYTES = 64 << 10;
    private static final int TRACE_AND_SPAN_ID_BYTES = 24;

    private ClientInfo() {}

    /** Returns whether a ClickHouse server sends the query, as a part of one that it runs. */
    static boolean readIsSecondary(WireInput in, NativeRevision revision) throws IOException {
        int kind = in.readByte();
        if (kind == NO_QUERY) {
            return false;
        }
        // The user, the ID and the address of the query that has caused this one.
        skipStrings(in, 3);
        in.skip(revision.has(Feature.QUERY_START_TIME) ? Long.BYTES : 0);
        int origin = in.readByte();
        if (origin == TCP) {
            // The system's user, the host and the program, and then the program's version and revision.
            skipStrings(in, 3);
            skipNumbers(in, 3);
        } else if (origin == HTTP) {
            // The method and the user agent.
            in.skip(1);
            skipStrings(in, 1);
            skipStrings(in, revision.has(Feature.FORWARDED_FOR) ? 1 : 0);
            skipStrings(in, revision.has(Feature.REFERER) ? 1 : 0);
        }
        skipStrings(in, revision.has(Feature.QUOTA_KEY) ? 1 : 0);
        skipNumbers(in, revision.has(Feature.DISTRIBUTED_DEPTH) ? 1 : 0);
        skipNumbers(in, origin == TCP && revision.has(Feature.VERSION_PATCH) ? 1 : 0);
        if (revision.has(Feature.TRACE_CONTEXT) && in.readByte() != 0) {
            // The IDs, the trace's state and its flags.
            in.skip(TRACE_AND_SPAN_ID_BYTES);
            skipStrings(in, 1);
            in.skip(1);
        }
        skipNumbers(in, revision.has(Feature.PARALLEL_REPLICAS) ? 3 : 0);
        return kind == SECONDARY_QUERY;
    }

    static void skipStrings(WireInput in, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            in.skip(in.readCount("The length of a text about the client", MAX_TEXT_BYTES));
        }
    }

    private static void skipNumbers(WireInput in, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            in.readVarUInt();
        }
    }
}
