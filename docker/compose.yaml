# One node. Put a token key in docker/secrets/keys first: docs/guides/install.md has the steps.
name: scoresheet

services:
  scoresheet:
    image: scoresheet
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # Tokens travel unencrypted here. Add TLS before you publish these beyond loopback.
    environment:
      SCORESHEET_PLAINTEXT: "true"
    ports:
      - 127.0.0.1:7420:7420
      - 127.0.0.1:7421:7421
    volumes:
      - store:/var/lib/scoresheet
      - ./secrets/keys:/etc/scoresheet/keys:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
    restart: unless-stopped

volumes:
  store:
