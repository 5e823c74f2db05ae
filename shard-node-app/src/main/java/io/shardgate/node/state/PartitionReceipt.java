package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Records that a command on a table's partitions has been run.
 *
 * @param id is drawn anew each time that a statement is run
 * @param series the ID of the first try, if this one repeats an {@code ATTACH … FROM} that failed, and else its own
 * @param action is equal for commands that do the same
 * @param isOpen whether it is an {@code ATTACH … FROM} that is not known to have succeeded on every shard
 * @param attached while it is open, the partitions that it has added and that are still there, each with the last commit
 *     time that the source had in it
 */
public record PartitionReceipt(
        UUID id, UUID series, String action, long time, boolean isOpen, Map<String, Long> attached) {
    PartitionReceipt closed() {
        return new PartitionReceipt(id, series, action, time, /* isOpen= */ false, Map.of());
    }

    PartitionReceipt without(String partition) {
        if (!attached.containsKey(partition)) {
            return this;
        }
        Map<String, Long> rest = new TreeMap<>(attached);
        rest.remove(partition);
        return new PartitionReceipt(id, series, action, time, isOpen, rest);
    }

    static PartitionReceipt read(ByteReader in) {
        return new PartitionReceipt(
                in.readUuid(),
                in.readUuid(),
                in.readString(),
                in.readVarUInt(),
                in.readByte() != 0,
                in.readMap(in::readString, in::readVarUInt));
    }

    void write(ByteWriter out) {
        out.writeUuid(id);
        out.writeUuid(series);
        out.writeString(action);
        out.writeVarUInt(time);
        out.writeByte(isOpen ? 1 : 0);
        out.writeMap(new TreeMap<>(attached), out::writeString, out::writeVarUInt);
    }
}
