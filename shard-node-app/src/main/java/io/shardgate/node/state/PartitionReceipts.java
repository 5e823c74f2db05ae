package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;

/** A table's open {@linkplain PartitionReceipt receipts} and its latest closed ones, oldest first. */
public final class PartitionReceipts {
    private static final int MAX_CLOSED = 100;

    private final List<PartitionReceipt> receipts = new ArrayList<>();
    private long forgottenUntil;

    public List<PartitionReceipt> all() {
        return Collections.unmodifiableList(receipts);
    }

    /** Returns the time of the latest receipt that is no longer kept, or 0. */
    public long forgottenUntil() {
        return forgottenUntil;
    }

    void add(PartitionReceipt receipt) {
        receipts.add(receipt);
        List<PartitionReceipt> closed =
                receipts.stream().filter(each -> !each.isOpen()).toList();
        for (PartitionReceipt oldest : closed.subList(0, Math.max(0, closed.size() - MAX_CLOSED))) {
            receipts.remove(oldest);
            forgottenUntil = Math.max(forgottenUntil, oldest.time());
        }
    }

    void close(UUID series) {
        receipts.replaceAll(receipt -> receipt.series().equals(series) ? receipt.closed() : receipt);
    }

    /** Notes that a partition's rows up to a time have left the table, so that a repeated statement attaches them again. */
    void rowsRemoved(String partition, long until) {
        receipts.replaceAll(receipt -> receipt.time() <= until ? receipt.without(partition) : receipt);
    }

    void write(ByteWriter out) {
        out.writeList(receipts, receipt -> receipt.write(out));
        out.writeVarUInt(forgottenUntil);
    }

    void read(ByteReader in) {
        receipts.addAll(in.readList(() -> PartitionReceipt.read(in)));
        forgottenUntil = in.readVarUInt();
    }
}
