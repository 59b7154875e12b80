#!/usr/bin/env bash
# postgres.sh DIR runs a scratch PostgreSQL with its socket in DIR, until standard input closes. So
# it cannot outlive the test that started it. DIR/ready appears once it takes connections.
set -euo pipefail
dir=$1
bin=$(pg_config --bindir)

as_owner=()
if ((EUID == 0)); then # PostgreSQL refuses to run as root.
  chown postgres "$dir"
  as_owner=(setpriv --reuid postgres --regid postgres --init-groups)
fi
cd "$dir"

"${as_owner[@]}" "$bin/initdb" --no-sync --locale C -A trust -U scoresheet data >/dev/null
trap '"${as_owner[@]}" "$bin/pg_ctl" -s -D data -m immediate stop' EXIT
"${as_owner[@]}" "$bin/pg_ctl" -s -w -D data -l log -o "-k '$dir' -h ''" start </dev/null
touch ready
cat >/dev/null
