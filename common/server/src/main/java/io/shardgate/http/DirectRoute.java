package io.shardgate.http;

import org.springframework.web.HttpRequestHandler;

/** A POST to one exact path, which {@link DirectRoutes} serves. */
public record DirectRoute(String path, HttpRequestHandler handler) {}
