package io.shardgate.http;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Runs the statements of a request to {@code /}, and answers it. Each back end has one. */
public interface StatementRunner {

    /** A failure that is thrown before the response is committed becomes ClickHouse's error text. */
    void run(ClickHouseRequest request, HttpServletResponse response) throws IOException;
}
