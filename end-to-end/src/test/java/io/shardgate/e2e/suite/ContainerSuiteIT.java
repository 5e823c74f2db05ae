package io.shardgate.e2e.suite;

import io.shardgate.e2e.conformance.Case;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.testcontainers.DockerClientFactory;

@EnabledIf(
        value = "isWantedAndPossible",
        disabledReason = "Needs Docker, and -Dcontainers to let it build and pull images")
class ContainerSuiteIT extends ClusterSuite {
    private static Containers containers;

    static boolean isWantedAndPossible() {
        return Boolean.getBoolean("containers")
                && DockerClientFactory.instance().isDockerAvailable();
    }

    @BeforeAll
    static void start() {
        Awaitility.setDefaultTimeout(Duration.ofMinutes(2));
        containers = new Containers();
    }

    @AfterAll
    static void stop() {
        if (containers != null) {
            containers.close();
        }
    }

    @BeforeEach
    void createDatabase() {
        containers.useNewDatabase();
    }

    @Override
    Deployment cluster() {
        return containers;
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("io.shardgate.e2e.conformance.Case#all")
    void givesTheExpectedResults(Case each) {
        each.checkOn(containers.gateway(), containers.node(1, 1));
    }
}
