package io.shardgate.node.partition;

import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.PartitionReceipt;
import io.shardgate.node.state.PartitionReceipts;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.protocol.PartitionRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Reads and writes the receipts that bear on one request. The entry that runs a command leaves a receipt, and that
 * settles three cases:
 *
 * <ul>
 *   <li>A command that is sent again, to this replica or another, finds its own receipt and does nothing.
 *   <li>A command that comes late, after its statement has failed and been repeated, finds a receipt of the same action
 *       which is newer than its own first step. It is refused.
 *   <li>A repeated {@code ATTACH … FROM} finds the open receipts of its series, and leaves out what they have attached.
 * </ul>
 */
record CommandReceipts(PartitionRequest request) {
    /** Whether the command has been run. Throws if it has not and must not be any more. */
    boolean isDone(StoreState state) {
        if (ofSameAction(state).anyMatch(receipt -> receipt.id().equals(request.id()))) {
            return true;
        }
        if (receiptsIn(state).forgottenUntil() > request.inspectedAt()) {
            throw ErrorCode.ABORTED.exception(
                    "So many statements have changed the table's partitions since this one began that it cannot tell whether it has been run");
        }
        if (ofSameAction(state).anyMatch(receipt -> receipt.time() > request.inspectedAt())) {
            throw ErrorCode.ABORTED.exception("The same statement has been run since this one began");
        }
        return false;
    }

    List<UUID> series(StoreState state, boolean isOpen) {
        return ofSameAction(state)
                .filter(receipt -> receipt.isOpen() == isOpen)
                .map(PartitionReceipt::series)
                .distinct()
                .toList();
    }

    /** Returns the partitions that earlier tries have attached, each with the last commit time that its source had. */
    Map<String, Long> attachedBefore(StoreState state) {
        Map<String, Long> attached = new HashMap<>();
        ofSameAction(state)
                .filter(receipt -> receipt.series().equals(request.series()))
                .forEach(receipt -> attached.putAll(receipt.attached()));
        return attached;
    }

    /** Returns the changes that record the command. They also close the series whose last step missed this shard. */
    List<StateChange> record(StoreState state, Map<String, Long> attached) {
        UUID table = request.command().table();
        boolean isOpen = request.command().kind() == PartitionRequest.Kind.ATTACH_FROM;
        PartitionReceipt receipt = new PartitionReceipt(
                request.id(), request.series(), action(), state.time() + 1, isOpen, isOpen ? attached : Map.of());
        return Stream.<StateChange>concat(
                        series(state, true).stream()
                                .filter(series -> !series.equals(request.series()))
                                .map(series -> new PartitionChange.CloseSeries(table, series)),
                        Stream.of(new PartitionChange.AddReceipt(table, receipt)))
                .toList();
    }

    List<StateChange> close(StoreState state) {
        return series(state, true).contains(request.series())
                ? List.of(new PartitionChange.CloseSeries(request.command().table(), request.series()))
                : List.of();
    }

    private Stream<PartitionReceipt> ofSameAction(StoreState state) {
        String action = action();
        return receiptsIn(state).all().stream()
                .filter(receipt -> receipt.action().equals(action));
    }

    private PartitionReceipts receiptsIn(StoreState state) {
        return state.table(request.command().table()).receipts();
    }

    private String action() {
        PartitionRequest.Command command = request.command();
        return command.kind() + " " + command.source() + (command.partition() == null ? "" : " " + command.partition());
    }
}
