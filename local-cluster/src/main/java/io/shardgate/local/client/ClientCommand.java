package io.shardgate.local.client;

import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that ends with status 1 and one line on the cause, if it fails. */
public abstract class ClientCommand implements Callable<Integer> {
    @Mixin
    final ServerConnection connection = new ServerConnection();

    final InputStream in;
    final PrintStream out;
    final PrintStream err;

    ClientCommand(InputStream in, PrintStream out, PrintStream err) {
        this.in = in;
        this.out = out;
        this.err = err;
    }

    abstract void run() throws IOException;

    @Override
    public final Integer call() {
        try {
            run();
            return 0;
        } catch (ShardgateException failure) {
            Object code = failure.details()
                    .getOrDefault(ServerConnection.CODE, failure.code().number());
            err.println("Error " + code + ": " + failure.message());
        } catch (IOException failure) {
            err.println("Error: " + failure);
        }
        return 1;
    }
}
