package io.shardgate.http;

import io.shardgate.auth.User;
import jakarta.servlet.http.HttpServletRequest;

/** The user behind a request. */
public final class RequestUser {
    private static final String ATTRIBUTE = User.class.getName();

    private RequestUser() {}

    public static void identify(HttpServletRequest request, User user) {
        request.setAttribute(ATTRIBUTE, user);
    }

    static User of(HttpServletRequest request) {
        return request.getAttribute(ATTRIBUTE) instanceof User user ? user : User.ANONYMOUS;
    }
}
