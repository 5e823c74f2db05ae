package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a part whose file was written for another table. The names and IDs in such a file may mean other columns in
 * the table that has adopted it.
 *
 * @param layout a hash of the file's columns, which is equal for files whose footers list the same ones
 * @param columnIds the adopting table's ID for each of the file's columns, or 0 for one that it never reads. The list is empty
 *     if the file was written for the same table before a TRUNCATE, so that its own IDs hold.
 * @param sameFileAs a part of the same log with the same bytes, to which a replica can link instead of fetching
 */
public record PartOrigin(
        long layout, List<Integer> columnIds, @Nullable PartName sameFileAs) {
    private static final int MAX_RUN = 1 << 20;

    static PartOrigin read(ByteReader in) {
        long layout = in.readLong();
        List<Integer> ids = new ArrayList<>();
        for (int length = in.readVarUIntUpTo(MAX_RUN); length > 0; length = in.readVarUIntUpTo(MAX_RUN)) {
            int first = in.readVarUIntUpTo(Integer.MAX_VALUE);
            for (int i = 0; i < length; i++) {
                ids.add(first + i);
            }
        }
        return new PartOrigin(layout, List.copyOf(ids), in.readOptional(() -> PartName.read(in)));
    }

    /** Writes the IDs as runs of consecutive numbers, since even a wide table mostly has one run. */
    void write(ByteWriter out) {
        out.writeLong(layout);
        int start = 0;
        for (int end = 1; end <= columnIds.size(); end++) {
            if (end == columnIds.size() || columnIds.get(end) != columnIds.get(end - 1) + 1) {
                out.writeVarUInt(end - start);
                out.writeVarUInt(columnIds.get(start));
                start = end;
            }
        }
        out.writeVarUInt(0);
        out.writeOptional(sameFileAs, name -> name.write(out));
    }
}
