# PostgreSQL, Patroni and etcd, from Debian. compose.cluster.yaml chooses which of them runs.
FROM debian:12-slim
RUN apt-get update -qq \
  && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    etcd-server patroni postgresql-15 python3-etcd \
  && rm -rf /var/lib/apt/lists/* /var/lib/postgresql/15 \
  && install -d -o postgres -g postgres /data
COPY patroni.yml create_database.sh /etc/scoresheet-patroni/
WORKDIR /etc/scoresheet-patroni
USER postgres
VOLUME /data
CMD ["patroni", "patroni.yml"]
