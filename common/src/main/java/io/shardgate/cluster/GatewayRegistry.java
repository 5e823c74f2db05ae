package io.shardgate.cluster;

import io.shardgate.binary.JsonDocument;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The gateways' reports, in {@code /gateways/FOLDER}. */
public final class GatewayRegistry {
    private static final String GATEWAYS = "/gateways";
    private static final JsonDocument<GatewayReport> FORMAT =
            new JsonDocument<>("A gateway's report", 1, GatewayReport.class);

    private final Znodes keeper;

    public GatewayRegistry(Znodes keeper) {
        this.keeper = keeper;
    }

    /** The reports as they are now. */
    public List<GatewayReport> all() {
        keeper.sync();
        if (!keeper.exists(GATEWAYS, null)) {
            return List.of();
        }
        return keeper.children(GATEWAYS, null).stream()
                .sorted()
                .flatMap(id -> keeper.read(GATEWAYS + "/" + id).stream())
                .map(node -> FORMAT.read(node.data()))
                .toList();
    }

    public void publish(GatewayReport report) {
        String path = pathOf(report.id());
        Optional<Znodes.Node> stored;
        do {
            stored = keeper.read(path);
            if (stored.isEmpty()) {
                keeper.ensure(GATEWAYS);
            }
        } while (!keeper.put(path, FORMAT.write(report), stored));
    }

    /** False if there was no such gateway. */
    public boolean remove(UUID id) {
        return keeper.commit(keeper.delete(pathOf(id)));
    }

    /** The report of an earlier run stays, since it still holds, unless that was a run of another release. */
    void enrol(UUID id, String name, int format) {
        if (keeper.read(pathOf(id))
                .filter(node -> FORMAT.read(node.data()).format() == format)
                .isEmpty()) {
            publish(GatewayReport.first(id, name, format));
        }
    }

    private static String pathOf(UUID id) {
        return GATEWAYS + "/" + id;
    }
}
