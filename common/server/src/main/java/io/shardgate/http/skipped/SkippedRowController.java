package io.shardgate.http.skipped;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.shardgate.auth.Permission;
import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.RequestUser;
import io.shardgate.http.skipped.SkippedRowExport.FileType;
import io.shardgate.insert.skipped.BadRows;
import io.shardgate.insert.skipped.SkippedRowArchive;
import io.shardgate.insert.skipped.SkippedRowArchive.Gathered;
import io.shardgate.insert.skipped.SkippedRowArchive.SilentGateway;
import io.shardgate.insert.skipped.SkippedRowEntry;
import io.shardgate.insert.skipped.SkippedRowFile;
import io.shardgate.insert.skipped.SkippedRowSelection;
import io.shardgate.insert.skipped.SkippedRowStore;
import io.shardgate.insert.skipped.SkippedRowTotals;
import io.shardgate.io.DataFolder;
import io.shardgate.io.DurableFiles;
import io.shardgate.io.Spool;
import io.shardgate.sql.ast.TableName;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes for the bad rows that inserts have skipped. An entry of a table without a grant is not found. */
@RestController
@RequestMapping(BadRows.ROUTE)
public class SkippedRowController {
    private static final int MAX_PAGE = 1000;

    private final SkippedRowArchive archive;
    private final Path scratch;

    record Tables(List<SkippedRowTotals> tables, List<SilentGateway> silentGateways) {}

    record Page(List<SkippedRowEntry> entries, @Nullable String next, List<SilentGateway> silentGateways) {}

    record Details(SkippedRowEntry entry, List<String> columns, Map<String, String> settings) {}

    record Discarded(long entries, long rows, List<SilentGateway> silentGateways) {}

    SkippedRowController(SkippedRowArchive archive, DataFolder folder) {
        this.archive = archive;
        scratch = folder.scratch();
    }

    @GetMapping("/tables")
    Tables tables(HttpServletRequest request) {
        User user = RequestUser.of(request);
        user.require(Permission.READ);
        Gathered<SkippedRowTotals> all = archive.totals();
        Map<TableName, SkippedRowTotals> sums = all.items().stream()
                .filter(totals -> user.sees(totals.tableName()))
                .collect(toMap(SkippedRowTotals::tableName, totals -> totals, SkippedRowTotals::plus));
        return new Tables(
                sums.values().stream()
                        .sorted(comparing(SkippedRowTotals::database).thenComparing(SkippedRowTotals::table))
                        .toList(),
                all.silentGateways());
    }

    @GetMapping
    Page list(
            @RequestParam(defaultValue = "") String database,
            @RequestParam(defaultValue = "") String table,
            @RequestParam(defaultValue = "50") int limit,
            @RequestParam(required = false) @Nullable String after,
            HttpServletRequest request) {
        RequestUser.of(request).require(Permission.READ);
        if (limit < 1 || limit > MAX_PAGE) {
            throw ErrorCode.BAD_ARGUMENTS.exception("limit must be from 1 to " + MAX_PAGE + ", not " + limit);
        }
        Tables known = new Tables(List.of(), List.of());
        Set<TableName> tables;
        if (database.isEmpty() && table.isEmpty()) {
            known = tables(request);
            tables = known.tables().stream().map(SkippedRowTotals::tableName).collect(toSet());
        } else {
            tables = Set.of(granted(database, table, Permission.READ, request));
        }
        Gathered<SkippedRowEntry> all = archive.list(SkippedRowSelection.ofPage(tables, after, limit + 1));
        List<SkippedRowEntry> found =
                all.items().stream().sorted(comparing(SkippedRowEntry::cursor)).toList();
        return new Page(
                found.subList(0, Math.min(limit, found.size())),
                found.size() > limit ? found.get(limit - 1).cursor() : null,
                Stream.concat(known.silentGateways().stream(), all.silentGateways().stream())
                        .distinct()
                        .toList());
    }

    @GetMapping("/{id}")
    Details details(@PathVariable String id, HttpServletRequest request) throws IOException {
        SkippedRowFile file = open(id, request);
        return new Details(file.entry(), file.source().columns(), file.source().settings());
    }

    @GetMapping("/{id}/rows")
    void rows(@PathVariable String id, HttpServletRequest request, HttpServletResponse response) throws IOException {
        SkippedRowFile file = open(id, request);
        send(
                out -> SkippedRowExport.writeRows(file, out),
                "skipped-" + id,
                FileType.of(file.entry().format()),
                response);
    }

    @GetMapping("/{id}/reasons")
    void reasons(
            @PathVariable String id,
            @RequestParam(defaultValue = "" + Long.MAX_VALUE) long limit,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        SkippedRowFile file = open(id, request);
        send(out -> SkippedRowExport.writeReasons(file, limit, out), "reasons-" + id, FileType.JSON_LINES, response);
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void discard(@PathVariable String id, HttpServletRequest request) throws IOException {
        User user = RequestUser.of(request);
        user.require(Permission.ADMINISTER);
        Gathered<SkippedRowEntry> found = archive.list(SkippedRowSelection.ofId(id));
        if (found.items().stream().noneMatch(entry -> user.sees(entry.tableName()))) {
            throw notFound(id, found);
        }
        Gathered<SkippedRowTotals> gone = archive.discard(SkippedRowSelection.ofId(id));
        if (gone.items().isEmpty()) {
            throw notFound(id, gone);
        }
    }

    @DeleteMapping
    Discarded discardAll(
            @RequestParam(defaultValue = "") String database,
            @RequestParam(defaultValue = "") String table,
            @RequestParam(required = false) @Nullable Instant until,
            HttpServletRequest request)
            throws IOException {
        TableName name = granted(database, table, Permission.ADMINISTER, request);
        Gathered<SkippedRowTotals> gone = archive.discard(SkippedRowSelection.ofTable(name, until));
        return new Discarded(
                gone.items().stream().mapToLong(SkippedRowTotals::entries).sum(),
                gone.items().stream().mapToLong(SkippedRowTotals::rows).sum(),
                gone.silentGateways());
    }

    private static TableName granted(String database, String table, Permission permission, HttpServletRequest request) {
        if (database.isEmpty() || table.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Give both database= and table=");
        }
        TableName name = new TableName(database, table);
        RequestUser.of(request).require(permission, name);
        return name;
    }

    /** A producer that may only insert can still follow its receipt, to the rows that it has sent itself. */
    private SkippedRowFile open(String id, HttpServletRequest request) throws IOException {
        User user = RequestUser.of(request);
        Gathered<SkippedRowEntry> found = archive.list(SkippedRowSelection.ofId(id));
        if (found.items().stream()
                .noneMatch(entry -> user.may(
                        entry.user().equals(user.name()) ? Permission.DESCRIBE : Permission.READ, entry.tableName()))) {
            throw notFound(id, found);
        }
        return new SkippedRowFile(archive.open(id));
    }

    private static ShardgateException notFound(String id, Gathered<?> found) {
        return found.silentGateways().isEmpty()
                ? SkippedRowStore.notFound(id)
                : ErrorCode.NETWORK_ERROR.exception("No gateway that answers has the skipped rows " + id + ". "
                        + found.silentGateways().get(0).error());
    }

    /** The download is made whole before it is sent, so that a failure cannot pass for its end. */
    private void send(DurableFiles.Content content, String name, FileType type, HttpServletResponse response)
            throws IOException {
        try (Spool whole = new Spool(scratch)) {
            content.writeTo(whole);
            response.setContentType(type.mediaType());
            response.setHeader(
                    HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + name + "." + type.extension() + "\"");
            response.setContentLengthLong(whole.size());
            whole.copyTo(response.getOutputStream());
        }
    }
}
