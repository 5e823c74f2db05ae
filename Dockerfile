# docker build --target gateway -t shardgate/gateway:0.1.0 .
# docker build --target node -t shardgate/node:0.1.0 .
# docker build --target cli -t shardgate/cli:0.1.0 .

FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -Dquick -Dmaven.test.skip -pl local-cluster -am package
RUN java -Djarmode=tools -jar gateway-app/target/gateway-app-exec.jar \
      extract --layers --application-filename app.jar --destination /gateway \
 && java -Djarmode=tools -jar shard-node-app/target/shard-node-app-exec.jar \
      extract --layers --application-filename app.jar --destination /node

# DuckDB's native library needs glibc, so this cannot be Alpine.
FROM eclipse-temurin:25-jre AS runtime
# The health check and the chart's scripts use curl.
RUN apt-get update \
 && apt-get install -y --no-install-recommends curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home shardgate \
 && install -d -o shardgate -g shardgate /var/lib/shardgate
USER 10001
WORKDIR /opt/shardgate
COPY jvm.options ./
# On this address a process starts only with users, or with shardgate.security.allow-anonymous.
ENV SERVER_ADDRESS=0.0.0.0
ENV SERVER_PORT=8123
ENV SHARDGATE_TCP_PORT=9000
ENV SHARDGATE_DATADIR=/var/lib/shardgate
# The other half is for DuckDB, the JVM itself and the page cache.
ENV JDK_JAVA_OPTIONS="-XX:InitialRAMPercentage=50 -XX:MaxRAMPercentage=50"
VOLUME /var/lib/shardgate
EXPOSE 8123 9000
HEALTHCHECK --interval=5s --timeout=3s --start-period=3m \
  CMD ["curl", "--fail", "--silent", "http://localhost:8123/actuator/health/readiness"]
ENTRYPOINT ["java", "@jvm.options", "-XX:+UseTransparentHugePages", "-jar", "app.jar"]

FROM runtime AS node
COPY --from=build /node/dependencies/ ./
COPY --from=build /node/application/ ./

FROM runtime AS gateway
COPY --from=build /gateway/dependencies/ ./
COPY --from=build /gateway/application/ ./

# The shardgate command, which the chart's backups run.
FROM runtime AS cli
COPY --from=build /source/local-cluster/target/lib/ lib/
COPY --from=build /source/local-cluster/target/local-cluster.jar /source/shardgate ./
HEALTHCHECK NONE
ENTRYPOINT ["./shardgate"]
