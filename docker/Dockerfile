# From the project's root: docker build -f docker/Dockerfile -t scoresheet .

FROM debian:12-slim AS build
COPY . /src
RUN /src/tools/run package

FROM debian:12-slim
COPY --from=build /src/build/packages/scoresheet_*.deb /tmp/
# The key that the package makes is removed, or everyone with the image would hold it.
# The user has a fixed number, so that a volume keeps its owner from one image to the next.
RUN groupadd --gid 7420 scoresheet \
  && useradd --uid 7420 --gid 7420 --no-create-home --home-dir /var/lib/scoresheet \
    --shell /usr/sbin/nologin scoresheet \
  && apt-get update -qq \
  && DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends ca-certificates /tmp/scoresheet_*.deb \
  && rm -rf /etc/scoresheet/keys /tmp/scoresheet_*.deb /var/lib/apt/lists/*
USER 7420:7420
VOLUME /var/lib/scoresheet
EXPOSE 7420 7421
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["scoresheet", "health"]
ENTRYPOINT ["scoresheet"]
# It does not start until a folder of token keys is mounted at /etc/scoresheet/keys, and it has
# either SCORESHEET_TLS_CERT and SCORESHEET_TLS_KEY, or SCORESHEET_PLAINTEXT=true.
CMD ["serve", "--data", "/var/lib/scoresheet", "--token-keys", "/etc/scoresheet/keys", \
  "--listen", "0.0.0.0:7420", "--http", "0.0.0.0:7421"]
