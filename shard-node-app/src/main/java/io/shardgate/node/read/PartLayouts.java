package io.shardgate.node.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import io.shardgate.parquet.PartReader;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds how each part's file gives its table's present columns. It reads one footer for all parts that are alike. */
final class PartLayouts {
    private final Cache<Part.Layout, List<Field>> storedFields =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    /**
     * Returns a function that gives the layout of a pinned part. It gives nothing if it needs the part's file, and that is
     * missing or damaged.
     */
    Function<Part, Optional<PartLayout>> of(LocalTable table, PartStorage files) {
        Map<Part.Layout, PartLayout> known = new ConcurrentHashMap<>();
        return part -> Optional.ofNullable(known.get(part.layout())).or(() -> {
            Optional<PartLayout> layout = Optional.ofNullable(read(table, part, files));
            layout.ifPresent(found -> known.put(part.layout(), found));
            return layout;
        });
    }

    private @Nullable PartLayout read(LocalTable table, Part part, PartStorage files) {
        List<Field> stored = storedFields.getIfPresent(part.layout());
        if (stored == null) {
            if (!files.verify(part)) {
                return null;
            }
            try (PartReader reader = new PartReader(files.folder().pathOf(part.name()))) {
                stored = reader.fields();
            } catch (IOException unreadable) {
                throw ShardgateException.of(unreadable);
            }
            storedFields.put(part.layout(), stored);
        }
        return PartRowReader.layoutOf(table, part, stored);
    }
}
