package io.shardgate.http;

import io.shardgate.auth.User;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.security.core.Authentication;

/** Finds the user whom Spring Security has authenticated for a request. */
public final class RequestUser {
    private RequestUser() {}

    /** Returns {@link User#ANONYMOUS}, who has no permission, if nobody was authenticated. */
    public static User of(HttpServletRequest request) {
        return request.getUserPrincipal() instanceof Authentication token && token.getPrincipal() instanceof User user
                ? user
                : User.ANONYMOUS;
    }
}
