package io.shardgate.format.nativeformat;

import io.shardgate.settings.ServerVersion;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.List;

/**
 * A revision of ClickHouse's native protocol, which also decides how a Native block is laid out. Two peers use the lower
 * of their revisions.
 */
public record NativeRevision(long number) {
    /** The layout of files, and of HTTP without {@code client_protocol_version}. */
    public static final NativeRevision PLAIN = new NativeRevision(0);

    public static final NativeRevision LATEST = new NativeRevision(ServerVersion.REVISION);

    /** What a revision has added to the blocks or the packets. */
    public enum Feature {
        BLOCK_INFO(1),
        CLIENT_INFO(54032),
        SERVER_TIME_ZONE(54058),
        QUOTA_KEY(54060),
        ZONE_IN_DATETIME(54337),
        DISPLAY_NAME(54372),
        VERSION_PATCH(54401),
        LOW_CARDINALITY(54405),
        TABLE_COLUMNS(54410),
        ROWS_IN_QUERY(54415),
        WRITTEN_ROWS(54420),
        SETTINGS_AS_STRINGS(54429),
        INTERSERVER_SECRET(54441),
        TRACE_CONTEXT(54442),
        FORWARDED_FOR(54443),
        REFERER(54447),
        DISTRIBUTED_DEPTH(54448),
        QUERY_START_TIME(54449),
        PARALLEL_REPLICAS(54453),
        CUSTOM_SERIALIZATION(54454),
        PROFILE_EVENTS_IN_INSERT(54456),
        ADDENDUM(54458),
        PARAMETERS(54459),
        ELAPSED_IN_PROGRESS(54460);

        private final int since;

        Feature(int since) {
            this.since = since;
        }
    }

    /** The revision to use with a peer that speaks up to this one. */
    public static NativeRevision agreedWith(long peer) {
        return new NativeRevision(Math.min(peer, LATEST.number));
    }

    public boolean has(Feature feature) {
        return number >= feature.since;
    }

    /** The type as a peer of this revision knows it. Its values are the same. */
    DataType typeFor(DataType type) {
        if (number == 0 || has(Feature.LOW_CARDINALITY)) {
            return type;
        }
        if (type instanceof DateTimeType && !has(Feature.ZONE_IN_DATETIME)) {
            return DateTimeType.UTC;
        }
        return withoutDictionaries(type);
    }

    private static DataType withoutDictionaries(DataType type) {
        List<DataType> children = type.children().stream()
                .map(NativeRevision::withoutDictionaries)
                .toList();
        if (type instanceof ArrayType) {
            return new ArrayType(children.get(0));
        }
        if (type instanceof MapType) {
            return new MapType(children.get(0), children.get(1));
        }
        return type instanceof TupleType tuple ? new TupleType(children, tuple.names()) : type.withoutLowCardinality();
    }
}
