# Two servers on three database nodes. docs/guides/postgres.md says which secrets it needs.
name: scoresheet-cluster

x-database-image: &database-image
  build: patroni
  restart: unless-stopped

x-etcd: &etcd
  ETCD_DATA_DIR: /data/etcd
  ETCD_ENABLE_V2: "true"
  ETCD_INITIAL_CLUSTER: etcd1=http://etcd1:2380,etcd2=http://etcd2:2380,etcd3=http://etcd3:2380
  ETCD_LISTEN_CLIENT_URLS: http://0.0.0.0:2379
  ETCD_LISTEN_PEER_URLS: http://0.0.0.0:2380

x-patroni: &patroni
  # Not ETCD3, with which this Patroni can lose commits: see docs/guides/postgres.md.
  PATRONI_ETCD_HOSTS: etcd1:2379,etcd2:2379,etcd3:2379
  PATRONI_POSTGRESQL_DATA_DIR: /data/postgres
  PATRONI_POSTGRESQL_LISTEN: 0.0.0.0:5432
  PATRONI_RESTAPI_LISTEN: 0.0.0.0:8008
  PATRONI_REPLICATION_PASSWORD: ${REPLICATION_PASSWORD:?}
  PATRONI_SUPERUSER_PASSWORD: ${POSTGRES_PASSWORD:?}
  SCORESHEET_PASSWORD: ${SCORESHEET_PASSWORD:?}

# A server exits while there is no primary yet, and is started again.
x-server: &server
  build: { context: .., dockerfile: docker/Dockerfile }
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  command: >-
    serve --store postgres://scoresheet@db1,db2,db3/scoresheet?sslmode=disable
    --signing-key /mnt/signing-key.pem --token-keys /etc/scoresheet/keys
    --listen 0.0.0.0:7420 --http 0.0.0.0:7421 --plaintext
  environment:
    PGPASSWORD: ${SCORESHEET_PASSWORD:?}
  volumes:
    - ./secrets/keys:/etc/scoresheet/keys:ro
    - signing-key:/mnt:ro
  depends_on:
    signing-key: { condition: service_completed_successfully }
    db1: { condition: service_started }
    db2: { condition: service_started }
    db3: { condition: service_started }

services:
  # Only its owner can read the key that openssl makes, so the servers' user gets a copy.
  signing-key:
    build: { context: .., dockerfile: docker/Dockerfile }
    user: root
    network_mode: none
    entrypoint: ["install", "-o", "7420", "-m", "0400", "/srv/signing-key.pem", "/mnt"]
    volumes: ["./secrets/signing-key.pem:/srv/signing-key.pem:ro", "signing-key:/mnt"]

  server1:
    <<: *server
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:7421:7421"]
  server2:
    <<: *server
    ports: ["127.0.0.1:7430:7420", "127.0.0.1:7431:7421"]

  db1:
    <<: *database-image
    environment:
      <<: *patroni
      PATRONI_NAME: db1
      PATRONI_POSTGRESQL_CONNECT_ADDRESS: db1:5432
      PATRONI_RESTAPI_CONNECT_ADDRESS: db1:8008
    volumes: ["db1:/data"]
  etcd1:
    <<: *database-image
    command: etcd --name etcd1
    environment:
      <<: *etcd
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd1:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd1:2380
    volumes: ["etcd1:/data"]

  db2:
    <<: *database-image
    environment:
      <<: *patroni
      PATRONI_NAME: db2
      PATRONI_POSTGRESQL_CONNECT_ADDRESS: db2:5432
      PATRONI_RESTAPI_CONNECT_ADDRESS: db2:8008
    volumes: ["db2:/data"]
  etcd2:
    <<: *database-image
    command: etcd --name etcd2
    environment:
      <<: *etcd
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd2:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd2:2380
    volumes: ["etcd2:/data"]

  db3:
    <<: *database-image
    environment:
      <<: *patroni
      PATRONI_NAME: db3
      PATRONI_POSTGRESQL_CONNECT_ADDRESS: db3:5432
      PATRONI_RESTAPI_CONNECT_ADDRESS: db3:8008
    volumes: ["db3:/data"]
  etcd3:
    <<: *database-image
    command: etcd --name etcd3
    environment:
      <<: *etcd
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd3:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd3:2380
    volumes: ["etcd3:/data"]

volumes: { db1, db2, db3, etcd1, etcd2, etcd3, signing-key }
