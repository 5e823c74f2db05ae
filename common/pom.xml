<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.shardgate</groupId>
    <artifactId>shardgate</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>common</artifactId>
  <packaging>pom</packaging>
  <description>What the gateway and the shard node both use</description>

  <!-- A module may use only those above it, and docs/architecture.md draws which. -->
  <modules>
    <module>base</module>
    <module>columns</module>
    <module>sql</module>
    <module>formats</module>
    <module>query</module>
    <module>cluster</module>
    <module>insert</module>
    <module>server</module>
    <module>testkit</module>
  </modules>
</project>
