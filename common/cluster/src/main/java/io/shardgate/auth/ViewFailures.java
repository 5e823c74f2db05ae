package io.shardgate.auth;

import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.TableName;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Words the failure of a materialized view, and hides it from a user who lacks the view. A shard does not know whose
 * rows it refuses, and its reason is stored and passed on as text, so that text is searched when it is shown.
 */
public final class ViewFailures {
    private static final Pattern START = Pattern.compile("(?s)The (?:materialized view|view's target) (.+?) failed: ");

    private static final String HIDDEN =
            "A materialized view failed on the rows. Only a user with a grant on it is told which one, and why";

    private ViewFailures() {}

    public static ShardgateException ofView(TableName view, ShardgateException failure) {
        return failure.withMessage("The materialized view " + view + " failed: " + failure.message());
    }

    /** A failure that comes from a view further down is left as it is. */
    public static ShardgateException ofTarget(TableName target, ShardgateException failure) {
        return START.matcher(failure.message()).lookingAt()
                ? failure
                : failure.withMessage("The view's target " + target + " failed: " + failure.message());
    }

    /** Ends the text where it first speaks of a view that the user lacks. */
    public static String shownTo(User user, String text) {
        if (user.isLimited()) {
            for (Matcher start = START.matcher(text); start.find(); ) {
                if (!sees(user, start.group(1))) {
                    return text.substring(0, start.start()) + HIDDEN;
                }
            }
        }
        return text;
    }

    /** The details of a hidden failure are dropped too, because they name the view's columns and values. */
    public static ShardgateException shownTo(User user, ShardgateException failure) {
        String shown = shownTo(user, failure.message());
        return shown.equals(failure.message())
                ? failure
                : failure.code().exception(shown).withKind(failure.kind());
    }

    /** A name with several dots could stand for several tables, so it counts as another team's. */
    private static boolean sees(User user, String name) {
        String[] parts = name.split("\\.", -1);
        return parts.length == 2 && user.sees(new TableName(parts[0], parts[1]));
    }
}
