package io.shardgate.security.reload;

import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.config.ConfigDataNotFoundException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Polls the configuration's files, and hands each change to all {@link Reloadable}s or to none.
 *
 * <p>A file that is being written may be valid and yet lack a user's {@code tables}, which would grant all of them. So a
 * change counts only once two polls in a row have read the same.
 */
public final class ConfigurationReloader {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigurationReloader.class);
    private static final Pattern POSITION = Pattern.compile("line \\d+, column \\d+");

    private final ConfigurableEnvironment running;
    private final List<Reloadable> targets;

    /** Null until the first change is applied. A config tree is read lazily, so what the start saw is not known. */
    private @Nullable List<Map<String, String>> inForce;

    private @Nullable List<Map<String, String>> lastRead;
    private volatile @Nullable String problem;

    public ConfigurationReloader(ConfigurableEnvironment running, List<Reloadable> targets) {
        this.running = running;
        this.targets = List.copyOf(targets);
    }

    public synchronized void poll() {
        List<Map<String, String>> previous = lastRead;
        lastRead = null;
        try {
            ConfigurationFiles files = ConfigurationFiles.read(running);
            lastRead = files.contents();
            if (!files.contents().equals(previous)) {
                return;
            }
            if (!files.contents().equals(inForce)) {
                List<Runnable> changes = targets.stream()
                        .map(target -> target.prepare(files.environment()))
                        .toList();
                changes.forEach(Runnable::run);
                inForce = files.contents();
            }
            if (problem != null) {
                LOG.info("The configuration is valid again");
                problem = null;
            }
        } catch (RuntimeException failure) {
            String found = "The users stay as they were, because the configuration is refused: " + reasonOf(failure);
            if (!found.equals(problem)) {
                LOG.error("{}", found);
                problem = found;
            }
        }
    }

    /** Says why the files, as they are now, are not in force. */
    public Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** The messages of Spring and of its parsers quote the file, and so perhaps a secret. */
    private static String reasonOf(RuntimeException failure) {
        if (failure instanceof ShardgateException own) {
            return own.message();
        }
        if (failure instanceof BindException binding) {
            return binding.getName() + " has a value that it cannot take";
        }
        if (failure instanceof ConfigDataNotFoundException missing) {
            return missing.getReferenceDescription() + " does not exist";
        }
        return "A file cannot be read or parsed"
                + POSITION.matcher(String.valueOf(failure.getMessage()))
                        .results()
                        .map(MatchResult::group)
                        .reduce((context, fault) -> fault)
                        .map(position -> ", at " + position)
                        .orElse("")
                + " ("
                + NestedExceptionUtils.getMostSpecificCause(failure).getClass().getSimpleName() + ")";
    }
}
