# /etc/patroni/config.yml, on each database machine. Passwords are in /etc/patroni_env.conf.
# `name`, and each `listen` and `connect_address`, name this machine. As written, it is db1.
scope: onsale
name: db1

restapi:
  listen: 10.0.1.11:8008
  connect_address: 10.0.1.11:8008
  cafile: /etc/patroni/ca.crt
  certfile: /etc/patroni/server.crt
  keyfile: /etc/patroni/server.key
  # Anyone may ask for health and metrics. A change needs a certificate.
  verify_client: optional

ctl:
  cacert: /etc/patroni/ca.crt
  certfile: /etc/patroni/server.crt
  keyfile: /etc/patroni/server.key

# Not `etcd3:` before Patroni 3.0.3. With it, a primary that wakes from a pause takes the lead back
# from its successor, and all that was committed meanwhile is lost. Debian 12 has 3.0.2.
etcd:
  hosts: 10.0.1.11:2379,10.0.1.12:2379,10.0.1.13:2379
  protocol: https
  cacert: /etc/patroni/ca.crt
  cert: /etc/patroni/server.crt
  key: /etc/patroni/server.key

# Read once, when the cluster is made. After that, use `patronictl edit-config`.
bootstrap:
  dcs:
    # A dead primary is replaced after about `ttl` seconds. Keep loop_wait + 2 * retry_timeout <= ttl.
    ttl: 20
    loop_wait: 2
    retry_timeout: 8
    primary_start_timeout: 20
    # Each commit waits for a standby, and only that one can be promoted. With none, commits stop.
    synchronous_mode: true
    synchronous_mode_strict: true
    # While etcd is away, a primary that can reach both standbys goes on.
    failsafe_mode: true
    postgresql:
      # What an old primary has beyond the new one was never acknowledged, so it can go.
      use_pg_rewind: true
      remove_data_directory_on_rewind_failure: true
      use_slots: true
      parameters:
        max_connections: 300
        password_encryption: scram-sha-256
        # Commits wait this long for a standby that hangs, before the other takes its place.
        wal_sender_timeout: 10s
        wal_receiver_timeout: 10s
        # A new primary commits nothing until a standby has found it.
        wal_retrieve_retry_interval: 500ms
        # Enough for a rewind, and a limit to what a dead standby makes the primary keep.
        wal_keep_size: 1GB
        max_slot_wal_keep_size: 32GB
        max_wal_size: 8GB
        # So that a long export or audit on a standby is not cancelled.
        hot_standby_feedback: "on"
        # Frees the locks and connections of a machine that has lost power.
        tcp_keepalives_idle: 10
        tcp_keepalives_interval: 5
        tcp_keepalives_count: 3
  initdb:
    - data-checksums
    - encoding: UTF8
    - locale: C.UTF-8
  post_bootstrap: psql --no-psqlrc --set ON_ERROR_STOP=1 --file /etc/patroni/onsale.sql --dbname

postgresql:
  listen: 10.0.1.11:5432
  connect_address: 10.0.1.11:5432
  bin_dir: /usr/lib/postgresql/15/bin
  data_dir: /var/lib/postgresql/onsale
  pgpass: /var/lib/postgresql/onsale.pgpass
  use_unix_socket: true
  use_unix_socket_repl: true
  # Or a new standby waits minutes for its copy to begin.
  basebackup:
    checkpoint: fast
  authentication:
    superuser:
      username: postgres
    replication:
      username: replicator
      sslmode: verify-full
      sslrootcert: /etc/patroni/ca.crt
    rewind:
      username: rewinder
      sslmode: verify-full
      sslrootcert: /etc/patroni/ca.crt
  parameters:
    unix_socket_directories: /var/run/postgresql
    ssl: "on"
    ssl_cert_file: /etc/patroni/server.crt
    ssl_key_file: /etc/patroni/server.key
  pg_hba:
    - local all postgres scram-sha-256
    - local replication replicator scram-sha-256
    - hostssl replication replicator 10.0.1.0/24 scram-sha-256
    - hostssl postgres rewinder 10.0.1.0/24 scram-sha-256
    - hostssl onsale onsale 10.0.2.0/24 scram-sha-256

# Where the user postgres may open this device, it resets a primary whose Patroni hangs.
watchdog:
  mode: automatic
  device: /dev/watchdog
