package io.shardgate.node.merge;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.state.Part;
import io.shardgate.schema.LocalTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Opens one sorted run of a merge. A single part is streamed. Several parts are all small, and are sorted in memory. */
final class SortedRunReader {
    private SortedRunReader() {}

    static BlockSource open(LocalTable table, List<Part> parts, PartFolder folder) throws IOException {
        if (parts.size() == 1) {
            return PartRowReader.open(table, parts.get(0), folder);
        }
        List<Block> blocks = new ArrayList<>();
        for (Part part : parts) {
            try (PartRowReader rows = PartRowReader.open(table, part, folder)) {
                blocks.add(rows.readAll());
            }
        }
        return BlockSource.of(table.sortKey().sort(Block.concat(blocks)));
    }
}
