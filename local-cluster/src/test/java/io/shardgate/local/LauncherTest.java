package io.shardgate.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherTest {
    @TempDir
    Path data;

    @Test
    void saysInOneLineThatAPortIsBusy() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(complaintOf("up", "--data", data.toString(), "--port", String.valueOf(busy.getLocalPort())))
                    .hasLineCount(1)
                    .contains("Port " + busy.getLocalPort() + " is busy", "--port");
        }
    }

    @Test
    void refusesANativePortThatWasAskedForAndIsBusy() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(complaintOf("up", "--data", data.toString(), "--tcp-port", String.valueOf(busy.getLocalPort())))
                    .hasLineCount(1)
                    .contains("Port " + busy.getLocalPort() + " is busy", "--tcp-port");
        }
    }

    @Test
    void leavesOutNoShardThatHoldsData() throws IOException {
        Files.createDirectories(data.resolve("s1r1"));
        Files.createDirectories(data.resolve("s2r1"));

        assertThat(complaintOf("up", "--data", data.toString(), "--shards", "1"))
                .contains("holds 2 shards of 1 replicas");
    }

    private static String complaintOf(String... arguments) {
        StringWriter complaint = new StringWriter();
        assertThat(Launcher.commandLine()
                        .setErr(new PrintWriter(complaint, true))
                        .execute(arguments))
                .isEqualTo(1);
        return complaint.toString();
    }
}
