# /etc/prometheus/rules.yml. `page` means that sales have stopped or money is in doubt.
groups:
  - name: onsale
    rules:
      - alert: OnsaleNodeDown
        expr: up{job="onsale"} == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Read its log."

      - alert: OnsaleDown
        expr: absent(up{job="onsale"} == 1)
        for: 15s
        labels: {severity: page}
        annotations:
          summary: No node answers. Read their logs, and check the scrape's token.

      - alert: OnsaleNoWriter
        expr: max by (seller) (onsale_writer) == 0
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "No node decides orders for {{ $labels.seller }}. Look at its database."

      - alert: OnsaleDatabaseAway
        expr: onsale_database_up == 0
        for: 45s # Longer than a failover.
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot use {{ $labels.database }}. Run patronictl list."

      - alert: OnsaleFollowerLags
        expr: onsale_follower_lag_seconds > 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is behind on {{ $labels.seller }}. Look at its load."

      - alert: OnsaleFormsUndecided
        expr: max by (seller) (onsale_promised_forms) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Stored forms wait for the writer of {{ $labels.seller }}. Look at its load."

      - alert: OnsaleSheddingLoad
        expr: sum(rate(onsale_turned_away_total{status="503"}[1m])) > 10
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Over 10 requests a second get 503. Add nodes, or put the sale behind a room.

      - alert: OnsaleSlowCommits
        expr: histogram_quantile(0.99, rate(onsale_commit_seconds_bucket[1m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Commits of {{ $labels.instance }} are slow. Look at the databases' disks and network."

      # The nodes' own alerts, but for the two that are watched more patiently above.
      - alert: OnsaleFault
        expr: max by (name) (onsale_alert{name=~"failed_audit|stalled_journal|overdue_draw|clock_jump"}) == 1
        for: 45s
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.name }} is firing. GET /v1/alerts gives the cause and the remedy."

      - alert: OnsaleWarning
        expr: >
          max by (name)
          (onsale_alert{name!~"failed_audit|stalled_journal|overdue_draw|clock_jump|no_writer|database_away"}) == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} is firing. GET /v1/alerts gives the cause and the remedy."

  - name: patroni
    rules:
      - alert: PostgresMemberDown
        expr: up{job="patroni"} == 0 or patroni_postgres_running == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "PostgreSQL is down on {{ $labels.instance }}. One more loss stops all sales."

      - alert: PostgresNoSynchronousStandby
        expr: max by (scope) (patroni_sync_standby) == 0
        for: 45s
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.scope }} has no synchronous standby, so nothing commits. Start one."

      - alert: PostgresFailoverPaused
        expr: max by (scope) (patroni_is_paused) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.scope }} will not fail over. Run patronictl resume."

      - alert: EtcdAway
        expr: time() - patroni_dcs_last_seen > 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach etcd, which a failover needs. Start etcd."
