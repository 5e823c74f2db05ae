package io.shardgate.node.partition;

import io.shardgate.node.state.Part;
import io.shardgate.schema.LocalTable;
import java.nio.file.Path;

/**
 * The file of a part, which another table is to get. It must have passed its checksum, and must stay until it is adopted.
 *
 * @param table the table, with its history, whose part it is
 * @param isInSameLog whether the adopting table's log lists the part, so that the other replicas have the file too
 */
record AdoptableFile(Path path, Part part, LocalTable table, boolean isInSameLog) {}
