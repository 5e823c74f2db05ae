package io.shardgate.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * A set of gauges for each row of a list that changes, such as the list of tables. The row's labels tell the sets
 * apart, and a row's gauges are removed when the row is. The list is read in the background, once for all gauges, so a
 * scrape takes no lock of the write path.
 */
public final class GaugeTable<T> {
    private final MeterRegistry registry;
    private final Supplier<List<T>> rows;
    private final Function<T, Tags> labels;
    private final Map<MultiGauge, ToDoubleFunction<T>> gauges = new LinkedHashMap<>();
    private volatile Map<Tags, T> latest = Map.of();

    public GaugeTable(MeterRegistry registry, Supplier<List<T>> rows, Function<T, Tags> labels) {
        this.registry = registry;
        this.rows = rows;
        this.labels = labels;
    }

    public GaugeTable<T> gauge(String name, String description, ToDoubleFunction<T> value) {
        gauges.put(MultiGauge.builder(name).description(description).register(registry), value);
        return this;
    }

    public GaugeTable<T> flag(String name, String description, Predicate<T> value) {
        return gauge(name, description, row -> value.test(row) ? 1 : 0);
    }

    public synchronized void refresh() {
        latest = rows.get().stream().collect(Collectors.toMap(labels, row -> row, (first, second) -> first));
        gauges.forEach((gauge, value) -> gauge.register(latest.keySet().stream()
                .map(tags -> MultiGauge.Row.of(tags, () -> valueOf(tags, value)))
                .toList()));
    }

    private double valueOf(Tags tags, ToDoubleFunction<T> value) {
        T row = latest.get(tags);
        return row == null ? Double.NaN : value.applyAsDouble(row);
    }
}
