package io.shardgate.query.scan;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ShardgateException;
import io.shardgate.parquet.PartReader;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.type.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads columns, in DuckDB, from the parts of one of a {@link PartScan}'s groups. */
record PartScanStep(PartScan scan, List<PartFile> parts) implements PlanStep.InDuckDb {
    /** DuckDB's time for a union grows with the square of its inputs: 300 took 0.4 seconds, and 3,000 took 44. */
    private static final int MAX_SCANS = 200;

    @Override
    public List<Field> fields() {
        return scan.fields();
    }

    @Override
    public String sql(QueryExecution execution) {
        List<List<Path>> runs = runsOfLikeFiles(execution);
        if (runs.size() > MAX_SCANS) {
            return new PartReadStep(scan, parts).sql(execution);
        }
        List<String> values = fields().stream().map(this::value).toList();
        int columns = parts.get(0).layout().stored().size();
        return runs.stream()
                .map(run -> DuckDbSql.select(values, DuckDbSql.files(run, columns)))
                .collect(joining(" UNION ALL "));
    }

    /**
     * Splits the files, in their order, wherever a string is text in one and binary in the next. DuckDB would cast one
     * to the other, which interprets or adds backslash escapes.
     */
    private List<List<Path>> runsOfLikeFiles(QueryExecution execution) {
        List<Path> files = parts.stream().map(PartFile::path).toList();
        if (files.size() == 1 || scan.storedFields().stream().map(Field::type).noneMatch(DuckDbTypes::variesByPart)) {
            return List.of(files);
        }
        List<List<Path>> runs = new ArrayList<>();
        List<Boolean> previous = null;
        for (Path file : files) {
            execution.checkDeadline();
            List<Boolean> binaryLeaves = binaryLeavesOf(file);
            if (!binaryLeaves.equals(previous)) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(file);
            previous = binaryLeaves;
        }
        return runs;
    }

    private static List<Boolean> binaryLeavesOf(Path file) {
        try {
            return PartReader.binaryLeaves(file);
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }

    private String value(Field field) {
        PartFile first = parts.get(0);
        PartVirtualColumn virtual = scan.virtual().get(field.name());
        return virtual != null
                ? virtual.sqlIn(first, scan.shard())
                : DuckDbTypes.fromPart(DuckDbSql.fileColumn(first.layout().positionOf(field.name())), field.type());
    }
}
