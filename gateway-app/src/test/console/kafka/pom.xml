<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.shardgate</groupId>
    <artifactId>shardgate</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../../../../pom.xml</relativePath>
  </parent>

  <artifactId>console-test-broker</artifactId>
  <packaging>pom</packaging>
  <description>Gives Broker.java its class path. It is no module of the build</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
    </dependency>
  </dependencies>
</project>
