<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>target/tests.log</file>
    <encoder>
      <pattern>%d{ISO8601} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.shardgate" level="info"/>
  <logger name="org.apache.zookeeper" level="error"/>
  <logger name="org.apache.curator" level="error"/>
  <logger name="org.apache.kafka" level="error"/>
  <logger name="org.apache.kafka.clients.consumer.internals.CompletedFetch" level="off"/>
  <root level="warn">
    <appender-ref ref="file"/>
  </root>
</configuration>
