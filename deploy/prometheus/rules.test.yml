# promtool test rules rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 15s

tests:
  - name: a restart and a failover of half a minute wake nobody
    interval: 15s
    input_series:
      - {series: 'up{job="onsale", instance="a"}', values: 1 0 0 1x20}
      - {series: 'up{job="onsale", instance="b"}', values: 1x23}
      - {series: 'up{job="patroni", instance="db1"}', values: 1 0 0 1x20}
      - {series: 'onsale_writer{instance="a", seller="rail"}', values: 1 0x22}
      - {series: 'onsale_writer{instance="b", seller="rail"}', values: 0 0 0 1x20}
      - {series: 'onsale_database_up{instance="b", database="main"}', values: 1 0 0 1x20}
      - {series: 'onsale_follower_lag_seconds{instance="a", seller="rail"}', values: 0 15 30 0.1x20}
      - {series: 'onsale_promised_forms{instance="b", seller="rail"}', values: 0 9 9 0x20}
      - {series: 'onsale_alert{instance="b", name="database_away"}', values: 0 1 1 1 0x19}
      - {series: 'onsale_alert{instance="b", name="stalled_journal"}', values: 0 1 1 1 0x19}
      - {series: 'onsale_turned_away_total{status="503"}', values: 0 900 1800x21}
      - {series: 'onsale_turned_away_total{status="429"}', values: 0+9000x23}
      - {series: 'onsale_commit_seconds_bucket{instance="b", le="0.05"}', values: 0+100x23}
      - {series: 'onsale_commit_seconds_bucket{instance="b", le="+Inf"}', values: 0+100x23}
      - {series: 'patroni_sync_standby{instance="db2", scope="onsale"}', values: 1 0 0 1x20}
      - {series: 'patroni_dcs_last_seen{instance="db2"}', values: 0+15x23}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[6m])
        eval_time: 5m45s
        exp_samples: []

  - name: each lasting fault fires its alert
    interval: 15s
    input_series:
      - {series: 'up{job="onsale", instance="a"}', values: 0x80}
      - {series: 'onsale_writer{instance="b", seller="rail"}', values: 0x80}
      - {series: 'onsale_database_up{instance="b", database="main"}', values: 0x80}
      - {series: 'onsale_follower_lag_seconds{instance="b", seller="rail"}', values: 3x80}
      - {series: 'onsale_promised_forms{instance="b", seller="rail"}', values: 9x80}
      - {series: 'onsale_turned_away_total{status="503"}', values: 0+900x80}
      - {series: 'onsale_commit_seconds_bucket{instance="b", le="0.05"}', values: 0+50x80}
      - {series: 'onsale_commit_seconds_bucket{instance="b", le="0.5"}', values: 0+100x80}
      - {series: 'onsale_commit_seconds_bucket{instance="b", le="+Inf"}', values: 0+100x80}
      - {series: 'onsale_alert{instance="b", name="failed_audit"}', values: 1x80}
      - {series: 'onsale_alert{instance="b", name="trip_conflict"}', values: 1x80}
      - {series: 'onsale_alert{instance="b", name="no_writer"}', values: 1x80}
      - {series: 'up{job="patroni", instance="db1"}', values: 0x80}
      - {series: 'patroni_postgres_running{instance="db2"}', values: 0x80}
      - {series: 'patroni_sync_standby{instance="db2", scope="onsale"}', values: 0x80}
      - {series: 'patroni_is_paused{instance="db2", scope="onsale"}', values: 1x80}
      - {series: 'patroni_dcs_last_seen{instance="db2"}', values: 0x80}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing", severity="page"})
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="OnsaleDown"}', value: 1}
          - {labels: '{alertname="OnsaleNoWriter"}', value: 1}
          - {labels: '{alertname="OnsaleDatabaseAway"}', value: 1}
          - {labels: '{alertname="OnsaleFault", name="failed_audit"}', value: 1}
          - {labels: '{alertname="PostgresNoSynchronousStandby"}', value: 1}
      - expr: count by (alertname, name) (ALERTS{alertstate="firing", severity="warning"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="OnsaleNodeDown"}', value: 1}
          - {labels: '{alertname="OnsaleFollowerLags"}', value: 1}
          - {labels: '{alertname="OnsaleFormsUndecided"}', value: 1}
          - {labels: '{alertname="OnsaleSheddingLoad"}', value: 1}
          - {labels: '{alertname="OnsaleSlowCommits"}', value: 1}
          - {labels: '{alertname="OnsaleWarning", name="trip_conflict"}', value: 1}
          - {labels: '{alertname="PostgresMemberDown"}', value: 2}
          - {labels: '{alertname="PostgresFailoverPaused"}', value: 1}
          - {labels: '{alertname="EtcdAway"}', value: 1}
