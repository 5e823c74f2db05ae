package io.shardgate.gateway.api;

import io.shardgate.auth.Permission;
import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.http.RequestUser;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.FailureSummary;
import io.shardgate.querylog.ProcessInfo;
import io.shardgate.querylog.Viewer;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Lists the running queries and the recent failures of all gateways, from their memory, and kills a query. */
@RestController
class ActivityController {
    private static final int MAX_ITEMS = 200;

    private final Activity activity;

    record Failures(List<FailureSummary> failures, List<String> silentGateways) {}

    record Queries(List<Query> queries, List<String> silentGateways) {}

    record Query(
            String processId,
            String queryId,
            String user,
            String address,
            double elapsed,
            String query,
            String kind,
            String gateway,
            boolean cancellable,
            boolean cancelled) {
        static Query of(ProcessInfo process) {
            return new Query(
                    process.processId(),
                    process.origin().queryId(),
                    process.origin().user(),
                    process.origin().address(),
                    process.elapsed(),
                    process.statement().text(),
                    process.statement().kind().label(),
                    process.host(),
                    process.cancellable(),
                    process.cancelled());
        }
    }

    ActivityController(Activity activity) {
        this.activity = activity;
    }

    @GetMapping("/api/v1/failures")
    Failures failures(HttpServletRequest request) {
        Activity.Gathered<FailureSummary> all = activity.recentFailures(Viewer.of(RequestUser.of(request)));
        return new Failures(
                FailureSummary.merged(all.items()).stream().limit(MAX_ITEMS).toList(), all.silent());
    }

    @GetMapping("/api/v1/queries")
    Queries queries(HttpServletRequest request) {
        Activity.Gathered<ProcessInfo> all = activity.running(Viewer.of(RequestUser.of(request)));
        return new Queries(
                all.items().stream()
                        .sorted(Comparator.comparingDouble(ProcessInfo::elapsed).reversed())
                        .limit(MAX_ITEMS)
                        .map(Query::of)
                        .toList(),
                all.silent());
    }

    @DeleteMapping("/api/v1/queries/{processId}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void kill(@PathVariable String processId, HttpServletRequest request) {
        User user = RequestUser.of(request);
        Activity.Gathered<ProcessInfo> all = activity.running(Viewer.of(user));
        ProcessInfo process = all.items().stream()
                .filter(each -> each.processId().equals(processId))
                .findAny()
                .orElseThrow(() -> all.silent().isEmpty()
                        ? ErrorCode.BAD_ARGUMENTS
                                .exception("No running query has this process ID. It may have ended")
                                .withKind(ErrorKind.NOT_FOUND)
                        : ErrorCode.NETWORK_ERROR.exception(String.join(". ", all.silent())));
        if (!Viewer.mayKill(user, process)) {
            throw user.accessDenied(Permission.ADMINISTER);
        }
        if (!process.cancellable()) {
            throw ErrorCode.ABORTED.exception(
                    "This statement cannot be stopped, because that could leave half of it done");
        }
        Activity.Gathered<String> told = activity.kill(Set.of(processId));
        if (told.items().isEmpty() && !told.silent().isEmpty()) {
            throw ErrorCode.NETWORK_ERROR.exception(String.join(". ", told.silent()));
        }
    }
}
