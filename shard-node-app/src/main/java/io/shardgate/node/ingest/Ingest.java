package io.shardgate.node.ingest;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.reweighting.FormerOwners;
import io.shardgate.node.store.Stores;
import io.shardgate.node.view.ViewQueries;
import io.shardgate.schema.Schema;
import io.shardgate.wire.Batch;
import io.shardgate.wire.Outcome;
import io.shardgate.wire.Piece;
import io.shardgate.work.Deadline;
import io.shardgate.work.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A node's one way in for pieces, from gateways and from producers. */
public final class Ingest implements AutoCloseable {
    /** A piece is held packed, unpacked, in partitions, and joined and sorted with others. */
    public static final int COPIES = 4;

    private final Stores stores;
    private final ClusterView cluster;
    private final ViewQueries views;
    private final FormerOwners formerOwners;
    private final IngestMeters meters;
    private final Committer replicated;
    private final Committer local;
    private Inflows latest;

    public Ingest(
            Stores stores,
            ClusterView cluster,
            ViewQueries views,
            FormerOwners formerOwners,
            MeterRegistry registry,
            Scheduler scheduler) {
        this.stores = stores;
        this.cluster = cluster;
        this.views = views;
        this.formerOwners = formerOwners;
        meters = new IngestMeters(registry);
        latest = new Inflows(Schema.INITIAL, views);
        replicated = new Committer(stores.replicated(), this::inflowsFor, scheduler);
        local = new Committer(stores.local(), this::inflowsFor, scheduler);
    }

    /** An outcome for each piece. If this throws, none was taken. */
    public List<Outcome> take(Batch batch) {
        Offer offer = Offer.of(batch);
        Schema schema = cluster.schemaAtLeast(batch.schemaVersion());
        Intake intake = intakeUnder(schema);
        List<Piece> held = new ArrayList<>();
        for (Batch.Item item : batch.items()) {
            Piece piece = item.piece().unpack();
            // Former owners are asked once for the whole batch, and the pieces must keep their order.
            if (held.isEmpty() && !FormerOwners.mayKnow(piece)) {
                intake.add(new Arrival(offer, item.number(), piece));
            } else {
                held.add(piece);
            }
        }
        for (FormerOwners.Screened screened :
                formerOwners.screen(held, schema, inflowsFor(schema).views())) {
            long number = batch.items().get(intake.all().size()).number();
            intake.add(new Arrival(offer, number, screened.rest(), screened.known()));
        }
        return commit(intake, Duration.ZERO);
    }

    /** Takes a producer's piece, which has no source and leaves no mark. */
    Outcome take(Piece piece, Duration linger) {
        Intake intake = intakeUnder(cluster.schema());
        intake.add(new Arrival(Offer.direct(), 0, piece));
        return commit(intake, linger).get(0);
    }

    /** Throws what would refuse the piece's rows, in its table or in a view. */
    void check(Piece piece) {
        Arrival arrival = new Arrival(Offer.direct(), 0, piece);
        Inflows inflows = inflowsFor(cluster.schema());
        inflows.feed(arrival.prepare(inflows).stream().toList());
        Optional<ShardgateException> fault = arrival.fault();
        if (fault.isPresent()) {
            throw fault.get();
        }
    }

    @Override
    public void close() {
        replicated.close();
        local.close();
    }

    private Intake intakeUnder(Schema schema) {
        return new Intake(stores, inflowsFor(schema));
    }

    private List<Outcome> commit(Intake intake, Duration linger) {
        intake.runViews();
        Deadline.pause(intake.delay());
        replicated.submit(intake.freshReplicated(), linger);
        local.submit(intake.freshLocal(), linger);
        List<Outcome> outcomes = new ArrayList<>(intake.all().size());
        for (Arrival arrival : intake.all()) {
            Outcome outcome = outcomeOf(arrival);
            meters.count(arrival.rows + arrival.known.rows(), outcome);
            outcomes.add(outcome);
        }
        return outcomes;
    }

    private static Outcome outcomeOf(Arrival submitted) {
        try {
            return Deadline.NEVER.await(submitted.outcome).orElseThrow();
        } catch (ShardgateException interrupted) {
            return new Outcome.Unknown(ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                    "The rows may yet be committed. " + interrupted.message(), interrupted));
        }
    }

    private synchronized Inflows inflowsFor(Schema schema) {
        if (schema.version() > latest.schema().version()) {
            latest = new Inflows(schema, views);
        }
        return latest;
    }
}
