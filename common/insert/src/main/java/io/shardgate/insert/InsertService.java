package io.shardgate.insert;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.BlockSource;
import io.shardgate.block.InputBlock;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.InputContext;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.RecordReader;
import io.shardgate.insert.blockid.BlockIdentityAssigner;
import io.shardgate.insert.blockid.ColumnLineages;
import io.shardgate.insert.blockid.FailedInsertTokens;
import io.shardgate.insert.quota.InsertQuotas;
import io.shardgate.insert.skipped.SkippedRowStore;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ViewGraph;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.RequestLimits;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entry point for every insert, whether its rows come from a request's body, a query or Kafka records. It builds an
 * {@link Insert} and hands it to the {@link InsertSink}.
 */
public final class InsertService {

    private final SchemaRecheck schemas;
    private final InsertSink sink;
    private final MemoryBudget memory;
    private final RequestLimits limits;
    private final SkippedInputMeters skips;
    private final InsertMeters insertMeters;
    private final Clock clock;
    private final FailedInsertTokens failedTokens;
    private final InsertQuotas quotas;
    private final @Nullable SkippedRowStore skippedRows;
    private volatile RowOrderCache rowOrderCache = new RowOrderCache(Schema.INITIAL);

    /**
     * Caches for each table of one schema whether its rows reach a table where the last row wins, which takes a walk over the views.
     */
    private record RowOrderCache(Schema schema, Map<TableName, Boolean> lastRowWins) {
        RowOrderCache(Schema schema) {
            this(schema, new ConcurrentHashMap<>());
        }

        boolean lastRowWins(TableName table) {
            return lastRowWins.computeIfAbsent(
                    table,
                    name -> new ViewGraph(schema)
                            .storingTablesOf(schema.storageOf(name).name()).stream()
                                    .anyMatch(store -> store.collapse().lastRowWins()));
        }
    }

    /** Creates a service that only counts bad rows. */
    public InsertService(
            Supplier<Schema> schemas,
            InsertSink sink,
            MemoryBudget memory,
            RequestLimits limits,
            MeterRegistry meters,
            Clock clock) {
        this(new SchemaRecheck(schemas, schemas), sink, memory, limits, meters, clock, new InsertQuotas(meters), null);
    }

    public InsertService(
            ClusterView cluster,
            InsertSink sink,
            MemoryBudget memory,
            RequestLimits limits,
            MeterRegistry meters,
            Clock clock,
            InsertQuotas quotas,
            @Nullable SkippedRowStore skippedRows) {
        this(
                new SchemaRecheck(cluster::schema, cluster::recheckedSchema),
                sink,
                memory,
                limits,
                meters,
                clock,
                quotas,
                skippedRows);
    }

    private InsertService(
            SchemaRecheck schemas,
            InsertSink sink,
            MemoryBudget memory,
            RequestLimits limits,
            MeterRegistry meters,
            Clock clock,
            InsertQuotas quotas,
            @Nullable SkippedRowStore skippedRows) {
        this.quotas = quotas;
        this.skippedRows = skippedRows;
        this.schemas = schemas;
        this.sink = sink;
        this.memory = memory;
        this.limits = limits;
        skips = new SkippedInputMeters(meters);
        insertMeters = new InsertMeters(meters);
        this.clock = clock;
        failedTokens = new FailedInsertTokens(clock);
    }

    public Receipt fromBody(InsertRequest request, InputFormat format, InsertBody body) {
        Schema schema = schemas.schemaFor(request);
        try (QuotaUsage usage = usageOf(request, body.isAdmitted())) {
            return insertMeters.measured(
                    request,
                    schema,
                    () -> schemas.run(
                            schema,
                            usage.countingBytes(body),
                            (current, rows) -> fromBody(request, current, format, rows, usage)));
        }
    }

    /**
     * The columns that an insert's rows are to have, for a protocol that tells the producer before it sends them. This
     * also {@linkplain InsertBody#admitted admits} the insert.
     */
    public InsertColumns columnsOf(InsertRequest request) {
        quotas.admit(request.producer().user());
        Schema schema = schemas.schemaFor(request);
        long start = System.nanoTime();
        try {
            return new InsertColumns(
                    request.fieldsIn(schema), schema.table(request.table()).columns());
        } catch (ShardgateException refusal) {
            insertMeters.failed(request, schema, start, refusal);
            throw refusal;
        }
    }

    public Receipt fromQuery(InsertRequest request, Supplier<BlockSource> query) {
        Schema schema = schemas.schemaFor(request);
        return insertMeters.measured(request, schema, () -> fromQuery(request, schema, query, List.of()));
    }

    /** Inserts rows that were accepted before, and have the request's columns. Omitted values get their defaults anew. */
    public Receipt fromRows(InsertRequest request, InputBlock rows) {
        Schema schema = schemas.schemaFor(request);
        return insertMeters.measured(
                request, schema, () -> fromQuery(request, schema, () -> BlockSource.of(rows.block()), rows.omitted()));
    }

    private Receipt fromBody(
            InsertRequest request, Schema schema, InputFormat format, InsertBody body, QuotaUsage usage) {
        Settings settings = request.settings();
        List<Field> fields = request.fieldsIn(schema);
        Table table = schema.table(request.table());
        if (!format.namesColumns(settings)) {
            table.columns().handover().checkGiven(fields);
        }
        Instant now = now();
        int chunkRows = (int) Math.max(1, Math.min(Integer.MAX_VALUE, settings.get(InsertSettings.MAX_BLOCK_SIZE)));
        List<ColumnLineages.Retired> retired =
                request.takesAllColumns(table, format) && format.readsRetiredFields(settings)
                        ? ColumnLineages.of(table).retired()
                        : List.of();
        List<Field> read = retired.isEmpty()
                ? fields
                : Stream.concat(fields.stream(), retired.stream().map(ColumnLineages.Retired::field))
                        .toList();
        try (InsertMemory insertMemory = InsertMemory.forBytes(memory, body.bytes(), format, read)) {
            InputContext context = new InputContext(
                    now,
                    body.bytes(),
                    body.charset(),
                    limits,
                    body.parameters(),
                    table.columns().timeZone(),
                    format == InputFormat.PARQUET ? insertMemory::coverBesideBlocks : insertMemory::cover);
            RowReader reader =
                    format.open(new ReaderInput(body.stream(), read, retired.size(), settings, context, body.files()));
            AddedColumnPadding padding = paddingOf(read, schema, table, retired);
            ChunkSource blocks = new BlockSquasher(
                    usage.countingRows(
                            () -> reader.read(chunkRows, BlockSquasher.MAX_BLOCK_BYTES, padding),
                            /* countsBytes= */ false),
                    settings,
                    padding);
            try (SkippedInput skipped = SkippedInput.of(reader, request, format, skippedRows)) {
                return skips.counted(write(new Insert(
                        request,
                        schema,
                        schema.version(),
                        now,
                        identityAssignerFor(request, request.takesAllColumns(table, format), schema),
                        insertMemory.releasedAfter(schemas.watched(blocks, reader::skippedFields, table)),
                        insertMemory::coverBlock,
                        skipped)));
            } finally {
                usage.addRows(reader.skippedRows());
            }
        }
    }

    private Receipt fromQuery(InsertRequest request, Schema schema, Supplier<BlockSource> query, List<BitSet> omitted) {
        List<Field> fields = request.fieldsIn(schema);
        try (QuotaUsage usage = usageOf(request, false);
                InsertMemory insertMemory = InsertMemory.forFullBlocks(memory);
                BlockSource result = query.get()) {
            ChunkSource blocks = new BlockSquasher(
                    usage.countingRows(
                            new QueryChunkSource(result, omitted, fields, request.settings()), /* countsBytes= */ true),
                    request.settings(),
                    AddedColumnPadding.NONE);
            return write(new Insert(
                    request,
                    schema,
                    schema.version(),
                    now(),
                    identityAssignerFor(request, request.columns().isEmpty(), schema),
                    insertMemory.releasedAfter(blocks),
                    insertMemory::coverBlock,
                    SkippedInput.NOTHING));
        }
    }

    /**
     * Starts an insert of Kafka records.
     *
     * @param plannedAt the schema version under which the records were first read. Some may be stored already, so a
     *     constraint that was added since must not reject them.
     * @param now the value of {@code now()} for these rows
     * @param bytes the statistics of the records' lengths
     */
    public RecordInsert fromRecords(
            InsertRequest request,
            InputFormat format,
            Schema schema,
            long plannedAt,
            Instant now,
            LongSummaryStatistics bytes) {
        List<Field> fields = request.fieldsIn(schema);
        long headroom = InsertMemory.mostRowBytes(Math.max(0, bytes.getMax()), format, fields);
        InputContext context = new InputContext(
                now,
                -1,
                null,
                limits,
                Map.of(),
                schema.table(request.table()).columns().timeZone(),
                needed -> {});
        return new RecordInsert(
                new Insert(
                        request,
                        schema,
                        plannedAt,
                        now,
                        identityAssignerFor(request, false, schema),
                        () -> null,
                        needed -> {},
                        SkippedInput.NOTHING),
                new RecordReader(format, fields, request.settings(), context, BlockSquasher.MAX_BLOCK_BYTES),
                new InsertMemory(memory, bytes.getSum() + headroom),
                headroom,
                skips,
                schemas.known()
                        .findLocal(schema.storageOf(request.table()).id())
                        .filter(present -> present.columns().history().revisedAt() > schema.version())
                        .orElse(null));
    }

    /** What must not move the ends of blocks, because an earlier try did not have it. */
    private static AddedColumnPadding paddingOf(
            List<Field> read, Schema schema, Table table, List<ColumnLineages.Retired> retired) {
        if (retired.isEmpty()) {
            return new AddedColumnPadding(read, schema.addedColumnsOf(table), List.of());
        }
        Set<String> added = new HashSet<>(schema.addedColumnsOf(table));
        List<Field> spare = new ArrayList<>();
        for (ColumnLineages.Retired each : retired) {
            if (each.addedAt() > schema.upgradedAtFor(table)) {
                added.add(each.field().name());
            } else if (each.isRenamed()) {
                spare.add(each.field());
            }
        }
        return new AddedColumnPadding(read, added, spare);
    }

    private QuotaUsage usageOf(InsertRequest request, boolean isAdmitted) {
        if (!isAdmitted) {
            quotas.admit(request.producer().user());
        }
        return new QuotaUsage(quotas, request.producer().user());
    }

    private Receipt write(Insert insert) {
        try {
            Receipt receipt = sink.write(insert);
            insert.accepted();
            return receipt;
        } catch (RuntimeException failure) {
            insert.failed(failure);
            throw failure;
        }
    }

    private BlockIdentityAssigner identityAssignerFor(InsertRequest request, boolean isInTableOrder, Schema schema) {
        RowOrderCache known = rowOrderCache;
        if (known.schema().version() != schema.version()) {
            known = new RowOrderCache(schema);
            rowOrderCache = known;
        }
        return new BlockIdentityAssigner(
                request.table(),
                request.settings(),
                request.isKeyed(),
                isInTableOrder,
                schema,
                known.lastRowWins(request.table()),
                failedTokens);
    }

    /** The present time in whole microseconds, which is the precision that a piece stores. */
    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MICROS);
    }
}
