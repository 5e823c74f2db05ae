package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The unique name of a part. It includes the commit that was to add the part, so the state can tell whether a file that
 * it does not list is dead or may still be committed.
 *
 * @param level the greatest number of merges that any of its rows has been through
 * @param committer the ID of the {@link FencedCommitter} that wrote it
 * @param commit the number of that committer's commit
 * @param sequence its number among the parts of that commit
 */
public record PartName(UUID table, String partition, int level, long committer, long commit, int sequence) {
    private static final String PARTITION = "[0-9a-z-]{1,160}";
    private static final Pattern VALID_PARTITION = Pattern.compile(PARTITION);
    private static final Pattern NAME =
            Pattern.compile("(" + PARTITION + ")_([0-9]{1,9})_([0-9a-f]{16})_([0-9]{1,18})_([0-9]{1,9})");

    public PartName {
        // The ID becomes part of a file's name, and it may have come over the network.
        if (!VALID_PARTITION.matcher(partition).matches()) {
            throw ErrorCode.CORRUPTED_DATA.exception("No partition can have the ID " + partition);
        }
    }

    public static Optional<PartName> parse(UUID table, String text) {
        Matcher name = NAME.matcher(text);
        return name.matches()
                ? Optional.of(new PartName(
                        table,
                        name.group(1),
                        Integer.parseInt(name.group(2)),
                        HexFormat.fromHexDigitsToLong(name.group(3)),
                        Long.parseLong(name.group(4)),
                        Integer.parseInt(name.group(5))))
                : Optional.empty();
    }

    public static PartName read(ByteReader in) {
        return new PartName(
                in.readUuid(),
                in.readString(),
                in.readVarUIntUpTo(Integer.MAX_VALUE),
                in.readLong(),
                in.readVarUInt(),
                in.readVarUIntUpTo(Integer.MAX_VALUE));
    }

    public void write(ByteWriter out) {
        out.writeUuid(table);
        out.writeString(partition);
        out.writeVarUInt(level);
        out.writeLong(committer);
        out.writeVarUInt(commit);
        out.writeVarUInt(sequence);
    }

    @Override
    public String toString() {
        return partition + "_" + level + "_" + HexFormat.of().toHexDigits(committer) + "_" + commit + "_" + sequence;
    }
}
