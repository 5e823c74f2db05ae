package io.shardgate.local;

import io.shardgate.error.ShardgateException;
import io.shardgate.local.check.CheckCommand;
import io.shardgate.local.client.BackupCommand;
import io.shardgate.local.client.LoadCommand;
import io.shardgate.local.client.RestoreCommand;
import io.shardgate.local.client.SqlCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code shardgate}. */
@Command(
        name = "shardgate",
        description = "ClickHouse's distributed write path: a gateway and shard nodes.",
        footer = {
            "  gateway        Run one gateway. Its arguments are Spring properties.",
            "  node           Run one shard node, in the same way."
        },
        subcommands = {
            UpCommand.class,
            DemoCommand.class,
            LoadCommand.class,
            SqlCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            CheckCommand.class,
            HashPasswordCommand.class
        })
public final class Launcher {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    /** The command line, set up to print a mistake or a refusal as one line without a stack trace. */
    public static CommandLine commandLine() {
        return new CommandLine(new Launcher())
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((thrown, command, parsed) -> {
                    command.getErr().println("shardgate: " + reasonOf(thrown));
                    return 1;
                });
    }

    private static String reasonOf(Throwable thrown) {
        Throwable cause = thrown;
        while (!(cause instanceof ShardgateException) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause instanceof ShardgateException known ? known.message() : cause.toString();
    }
}
