# /etc/prometheus/prometheus.yml. Add your Alertmanager under `alerting`.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - rules.yml

scrape_configs:
  # Each node by itself, never through the balancer.
  - job_name: onsale
    authorization:
      credentials_file: /etc/prometheus/onsale.token
    static_configs:
      - targets: [10.0.2.11:8080, 10.0.2.12:8080, 10.0.2.13:8080]

  - job_name: patroni
    scheme: https
    tls_config:
      ca_file: /etc/prometheus/ca.crt
    static_configs:
      - targets: [10.0.1.11:8008, 10.0.1.12:8008, 10.0.1.13:8008]
