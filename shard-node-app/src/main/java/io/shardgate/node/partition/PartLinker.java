package io.shardgate.node.partition;

import io.shardgate.block.Block;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartAttributes;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartOrigin;
import io.shardgate.parquet.PartReader;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives a table a file that reads exactly as another table's part does. That is a hard link, unless the part needs its
 * own table's history to be read: it has a column of an earlier type, or lacks one whose default the two tables do not
 * share. Then its rows are written anew.
 */
final class PartLinker {
    private final PartStorage files;
    private final Schema schema;
    private final LocalTable target;

    /** The origin that a link would have, for each layout that has been met. It is empty where a link would misread. */
    private final Map<Part.Layout, Optional<PartOrigin>> origins = new HashMap<>();

    PartLinker(PartStorage files, Schema schema, LocalTable target) {
        this.files = files;
        this.schema = schema;
        this.target = target;
    }

    /** Makes the file of the new part, which is neither synced nor committed. */
    Part adopt(AdoptableFile file, PartName name) throws IOException {
        Part source = file.part();
        if (!origins.containsKey(source.layout())) {
            origins.put(source.layout(), originOf(file));
        }
        PartOrigin origin =
                origins.getOrDefault(source.layout(), Optional.empty()).orElse(null);
        if (origin == null) {
            return rewrite(file, name);
        }
        files.link(name, file.path());
        return new Part(
                name,
                source.rows(),
                source.bytes(),
                source.heapBytes(),
                source.checksum(),
                schema.version(),
                source.commitTimes(),
                PartAttributes.NONE
                        .withEpoch(source.epoch())
                        .withOrigin(new PartOrigin(
                                origin.layout(), origin.columnIds(), file.isInSameLog() ? source.name() : null)));
    }

    private Optional<PartOrigin> originOf(AdoptableFile file) throws IOException {
        List<Field> stored;
        try (PartReader reader = new PartReader(file.path())) {
            stored = reader.fields();
        }
        PartLayout layout = PartRowReader.layoutOf(file.table(), file.part(), stored);
        if (!layout.isSelfContained()) {
            return Optional.empty();
        }
        List<Integer> ids = new ArrayList<>(Collections.nCopies(stored.size(), Field.NO_ID));
        for (Field field : target.columns().fields()) {
            int position = layout.positionOf(field.name());
            if (position >= 0) {
                ids.set(position, field.id());
            } else if (!isComputedAlike(field.name(), file.table())) {
                return Optional.empty();
            }
        }
        return Optional.of(new PartOrigin(hashOf(stored), List.copyOf(ids), null));
    }

    /** A default that uses the clock or chance is not, since it goes by the part's commit time. */
    private boolean isComputedAlike(String column, LocalTable source) {
        return Objects.equals(defaultOf(column, source), defaultOf(column, target))
                && target.columns().defaults().stream()
                        .filter(each -> each.name().equals(column))
                        .noneMatch(each -> each.expression().usesClock()
                                || each.expression().usesRandomness());
    }

    private static @Nullable Expression defaultOf(String column, LocalTable table) {
        return table.columns()
                .storedDefinitions()
                .get(table.columns().positionOf(column))
                .expression();
    }

    private static long hashOf(List<Field> stored) {
        Hash128 hash = Hash128.ZERO;
        for (Field field : stored) {
            hash = hash.combine(field.name()).combine(field.type().toString()).combine(field.id());
        }
        return hash.low();
    }

    private Part rewrite(AdoptableFile file, PartName name) throws IOException {
        files.folder().checkRoomFor(2 * file.part().bytes());
        List<Field> fields = target.columns().fields();
        try (PartRowReader rows = PartRowReader.open(file.table(), file.part(), file.path())) {
            PartStorage.RowAppender reordered = part -> {
                for (Block block = rows.next(); block != null; block = rows.next()) {
                    part.append(withColumns(fields, block));
                }
            };
            return files.write(name, fields, reordered, schema.version())
                    .withEpoch(file.part().epoch());
        }
    }

    private static Block withColumns(List<Field> fields, Block rows) {
        return new Block(
                fields, fields.stream().map(field -> rows.column(field.name())).toList(), rows.rows());
    }
}
