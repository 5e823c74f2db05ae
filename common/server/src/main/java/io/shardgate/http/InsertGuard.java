package io.shardgate.http;

import io.shardgate.insert.InsertRequest;
import jakarta.servlet.http.HttpServletRequest;

/** A back end's own check of who may insert, beyond the caller's roles. */
public interface InsertGuard {

    /** Throws if the caller may not make this insert. */
    void check(HttpServletRequest caller, InsertRequest insert);
}
