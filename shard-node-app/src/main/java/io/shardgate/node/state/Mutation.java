package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a store's state records about one mutation of a table.
 *
 * @param commands the commands as they were written. They are forgotten when the mutation is killed.
 * @param time when it began, in microseconds. It covers the parts that were committed until then.
 * @param schemaVersion the version of the schema under which it began
 * @param failure why its last attempt failed, unless it has made progress since
 */
public record Mutation(
        String id,
        List<String> commands,
        long time,
        long schemaVersion,
        Status status,
        @Nullable Failure failure) {
    /** The constants' names are stored, so they must not change. */
    public enum Status {
        OPEN,
        DONE,
        KILLED
    }

    /**
     * @param part the name of the part that could not be rewritten, or an empty string
     * @param code the name of the error's code
     */
    public record Failure(long time, String part, String code, String reason) {
        static Failure read(ByteReader in) {
            return new Failure(in.readVarUInt(), in.readString(), in.readString(), in.readString());
        }

        void write(ByteWriter out) {
            out.writeVarUInt(time);
            out.writeString(part);
            out.writeString(code);
            out.writeString(reason);
        }
    }

    public boolean covers(Part part) {
        return part.commitTimes().first() <= time;
    }

    Mutation withFailure(@Nullable Failure latest) {
        return new Mutation(id, commands, time, schemaVersion, status, latest);
    }

    Mutation ended(Status outcome, List<String> remembered) {
        return new Mutation(id, remembered, time, schemaVersion, outcome, null);
    }

    static Mutation read(ByteReader in) {
        return new Mutation(
                in.readString(),
                in.readList(in::readString),
                in.readVarUInt(),
                in.readVarUInt(),
                in.readEnum(Status.class),
                in.readOptional(() -> Failure.read(in)));
    }

    void write(ByteWriter out) {
        out.writeString(id);
        out.writeList(commands, out::writeString);
        out.writeVarUInt(time);
        out.writeVarUInt(schemaVersion);
        out.writeString(status.name());
        out.writeOptional(failure, each -> each.write(out));
    }
}
