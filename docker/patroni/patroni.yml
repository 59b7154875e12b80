# One database node. Names, addresses and passwords come from PATRONI_* in the environment.
scope: scoresheet

bootstrap:
  dcs:
    ttl: 20
    loop_wait: 2
    retry_timeout: 6
    # Strict: with no standby, commits wait. Only a standby that has them all is ever promoted.
    synchronous_mode: true
    synchronous_mode_strict: true
    postgresql:
      use_pg_rewind: true
  initdb: [data-checksums, encoding: UTF8, locale: C]
  post_bootstrap: ./create_database.sh

postgresql:
  bin_dir: /usr/lib/postgresql/15/bin
  basebackup: { checkpoint: fast }
  parameters:
    unix_socket_directories: ""
  pg_hba:
    - host all all all scram-sha-256
    - host replication replicator all scram-sha-256
  authentication:
    superuser: { username: postgres }
    replication: { username: replicator }

watchdog:
  mode: "off"
