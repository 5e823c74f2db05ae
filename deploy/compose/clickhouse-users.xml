<!-- The delivery account, with the grants that docs/clickhouse.md lists. The end-to-end tests deliver under it too. -->
<clickhouse>
  <users>
    <shardgate>
      <password from_env="DELIVERY_PASSWORD"/>
      <networks><ip>::/0</ip></networks>
      <profile>default</profile>
      <grants>
        <query>GRANT INSERT, SELECT ON *.*</query>
        <query>REVOKE INSERT, SELECT ON system.*</query>
        <query>GRANT CREATE TEMPORARY TABLE ON *.*</query>
        <query>GRANT SELECT ON system.clusters</query>
        <query>GRANT SELECT ON system.macros</query>
        <query>GRANT SELECT ON system.merge_tree_settings</query>
        <query>GRANT SELECT ON system.replicated_merge_tree_settings</query>
        <query>GRANT SELECT ON system.mutations</query>
        <query>GRANT SELECT ON system.parts</query>
        <query>GRANT SELECT ON system.query_log</query>
        <query>GRANT SELECT ON system.replicas</query>
        <query>GRANT SELECT ON system.replication_queue</query>
        <query>GRANT SELECT ON system.zookeeper</query>
      </grants>
    </shardgate>
  </users>
</clickhouse>
