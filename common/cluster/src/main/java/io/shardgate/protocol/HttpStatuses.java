package io.shardgate.protocol;

import io.shardgate.error.ErrorKind;
import java.util.Arrays;

/** The HTTP status of each kind of failure. {@link FailureCodec} writes a kind as this number too, so none may change. */
public final class HttpStatuses {
    private HttpStatuses() {}

    public static int of(ErrorKind kind) {
        return switch (kind) {
            case INVALID -> 400;
            case UNAUTHENTICATED -> 401;
            case FORBIDDEN -> 403;
            case NOT_FOUND -> 404;
            case CONFLICT -> 409;
            case TOO_LARGE -> 413;
            case UNSUPPORTED_ENCODING -> 415;
            case KEY_REUSED -> 422;
            case THROTTLED -> 429;
            case INTERNAL -> 500;
            case UNAVAILABLE -> 503;
        };
    }

    /** A status that we never send counts as the general kind of its class, which keeps whether it can pass. */
    public static ErrorKind kindOf(int status) {
        return Arrays.stream(ErrorKind.values())
                .filter(kind -> of(kind) == status)
                .findAny()
                .orElse(status >= 500 ? ErrorKind.UNAVAILABLE : ErrorKind.INVALID);
    }
}
