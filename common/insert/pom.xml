<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.shardgate</groupId>
    <artifactId>common</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>shardgate-insert</artifactId>
  <description>Turns the body of an insert into blocks with IDs, and hands their pieces to a sink</description>

  <dependencies>
    <dependency>
      <groupId>io.shardgate</groupId>
      <artifactId>shardgate-formats</artifactId>
    </dependency>
    <dependency>
      <groupId>io.shardgate</groupId>
      <artifactId>shardgate-cluster</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.resilience4j</groupId>
      <artifactId>resilience4j-ratelimiter</artifactId>
      <version>${resilience4j.version}</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.shardgate</groupId>
      <artifactId>shardgate-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
