package io.shardgate.querylog;

import io.shardgate.auth.Permission;
import io.shardgate.auth.User;

/** Says whose statements a user may see. Those of others could name tables that a limited user must not know of. */
public record Viewer(String user, boolean seesOthers) {
    public static final Viewer OF_ALL = new Viewer("", true);

    public static Viewer of(User user) {
        return new Viewer(user.name(), user.has(Permission.READ) && !user.isLimited());
    }

    public static boolean mayKill(User user, ProcessInfo process) {
        return process.origin().user().equals(user.name()) || (user.has(Permission.ADMINISTER) && !user.isLimited());
    }

    boolean sees(String owner) {
        return seesOthers || user.equals(owner);
    }
}
