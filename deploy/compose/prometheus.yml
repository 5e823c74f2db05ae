global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: shardgate
    metrics_path: /actuator/prometheus
    basic_auth: { username: prometheus, password: prometheus }
    # docker-compose.yml mounts one of the files targets-*.yml there.
    file_sd_configs:
      - files: [targets.yml]
    # The name exists only with the kafka profile.
    dns_sd_configs:
      - { names: [kafka-gateway], type: A, port: 8123 }
