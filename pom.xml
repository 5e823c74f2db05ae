<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>io.shardgate</groupId>
  <artifactId>shardgate</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>ClickHouse's distributed write path as two Spring Boot services</description>

  <modules>
    <module>common</module>
    <module>gateway-app</module>
    <module>shard-node-app</module>
    <module>local-cluster</module>
  </modules>

  <properties>
    <java.version>17</java.version>
    <antlr.version>4.13.2</antlr.version>
    <archunit.version>1.5.1</archunit.version>
    <bcrypt.version>0.10.2</bcrypt.version>
    <clickhouse-java.version>0.11.2</clickhouse-java.version>
    <commons-io.version>2.17.0</commons-io.version>
    <curator.version>5.9.0</curator.version>
    <dropwizard-metrics.version>4.2.40</dropwizard-metrics.version>
    <duckdb.version>2.0.0.1</duckdb.version>
    <!-- The last release that runs on JDK 17. -->
    <error-prone.version>2.42.0</error-prone.version>
    <fastdoubleparser.version>2.0.1</fastdoubleparser.version>
    <fastutil.version>8.5.18</fastutil.version>
    <!-- 2.5.252, which Spring Boot picks, never frees dead chunks, so a catalog's file grows without end. -->
    <h2.version>2.4.240</h2.version>
    <hash4j.version>0.31.0</hash4j.version>
    <jqwik.version>1.9.3</jqwik.version>
    <lz4.version>1.14.1</lz4.version>
    <re2j.version>1.8</re2j.version>
    <nullaway.version>0.14.4</nullaway.version>
    <palantir-format.version>2.103.0</palantir-format.version>
    <parquet.version>1.18.2</parquet.version>
    <picocli.version>4.7.7</picocli.version>
    <resilience4j.version>2.4.0</resilience4j.version>
    <rocksdb.version>11.8.1</rocksdb.version>
    <snappy.version>1.1.10.8</snappy.version>
    <spotless.version>3.11.0</spotless.version>
    <zookeeper.version>3.9.6</zookeeper.version>
    <zstd.version>1.6.0-1</zstd.version>
    <error-prone.flags>-Xplugin:ErrorProne -XepExcludedPaths:.*/generated-sources/.* -XepOpt:NullAway:OnlyNullMarked=true -Xep:MissingSummary:OFF</error-prone.flags>
    <!-- H2 runs without its assertions, as in production: one races with its background writer (h2database#4048). -->
    <test.jvm.flags>-Xmx2g -da:org.h2... --enable-native-access=ALL-UNNAMED</test.jvm.flags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>commons-io</groupId>
        <artifactId>commons-io</artifactId>
        <version>${commons-io.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.zookeeper</groupId>
        <artifactId>zookeeper</artifactId>
        <version>${zookeeper.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>${jqwik.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${test.jvm.flags} -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m -XX:+UseSerialGC</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- On unless -Dquick is given, as the launcher does. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${error-prone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>${nullaway.version}</version>
                </path>
              </annotationProcessorPaths>
              <compilerArgs>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${error-prone.flags} -Xep:NullAway:ERROR</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${error-prone.flags} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>${spotless.version}</version>
            <configuration>
              <java>
                <palantirJavaFormat>
                  <version>${palantir-format.version}</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- The slow tests, named *IT, which start the packaged jars as processes. -->
    <profile>
      <id>processes</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <argLine>${test.jvm.flags}</argLine>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
