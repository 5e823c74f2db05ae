package io.shardgate.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;

/** The rules between packages that the order of the modules cannot express. */
@AnalyzeClasses(packages = "io.shardgate", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {

    private static final String LOCAL = "io.shardgate.local..";

    @ArchTest
    static final ArchRule PACKAGES_HAVE_NO_CYCLES =
            slices().matching("io.shardgate.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule THE_QUEUE_KNOWS_NOTHING_OF_DELIVERY = noClasses()
            .that()
            .resideInAPackage("..gateway.queue..")
            .should()
            .dependOnClassesThat()
            .resideInAPackage("..gateway.delivery..");

    /** Spring finds the ClickHouse back end by scanning, so not even the gateway's configuration names it. Only {@code shardgate load} must read ClickHouse's types as the gateway does. */
    @ArchTest
    static final ArchRule SHARED_CODE_KNOWS_NOTHING_OF_THE_CLICKHOUSE_BACK_END = noClasses()
            .that()
            .resideOutsideOfPackages("..gateway.clickhouse..", "io.shardgate.local.client")
            .should()
            .dependOnClassesThat()
            .resideInAPackage("..gateway.clickhouse..");

    /** The root package of each app holds its application class. */
    @ArchTest
    static final ArchRule SPRING_STAYS_AT_THE_EDGES = noClasses()
            .that()
            .resideOutsideOfPackages(
                    "..api..",
                    "..http..",
                    "..kafka..",
                    "..console..",
                    "..config..",
                    "..security..",
                    "io.shardgate.gateway",
                    "io.shardgate.node",
                    "io.shardgate.local")
            .should()
            .dependOnClassesThat()
            .resideInAPackage("org.springframework..");

    @ArchTest
    static final ArchRule LOGIC_IS_GIVEN_ITS_CLOCK = noClasses()
            .that()
            .resideOutsideOfPackage(LOCAL)
            .should()
            .callMethod(Instant.class, "now")
            .orShould()
            .callMethod(System.class, "currentTimeMillis");

    /** A run of the simulation must follow from its seed. Query IDs and the seeds of queries play no part in one. */
    @ArchTest
    static final ArchRule LOGIC_IS_GIVEN_ITS_RANDOM_NUMBERS = noClasses()
            .that()
            .resideOutsideOfPackages("io.shardgate.concurrent", "io.shardgate.http", "io.shardgate.function..")
            .should()
            .callMethod(ThreadLocalRandom.class, "current");
}
