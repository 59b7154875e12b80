#!/bin/sh
# Patroni runs this once, on the first primary, with a superuser's connection string.
# There is no standby to wait for yet.
psql -X -q -v ON_ERROR_STOP=1 "$1" <<'SQL'
SET synchronous_commit = local;
\getenv password SCORESHEET_PASSWORD
CREATE ROLE scoresheet LOGIN PASSWORD :'password';
CREATE DATABASE scoresheet OWNER scoresheet;
SQL
