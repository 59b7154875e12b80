#!/usr/bin/env bash
# postgres.sh DIR runs a scratch PostgreSQL with its socket in DIR, until standard input closes. So
# it cannot outlive the test that started it. DIR/ready appears once it takes connections.
# postgres.sh DIR PRIMARY_DIR runs a standby of another. With $LISTEN_ON, it also listens there.
set -euo pipefail
dir=$1
bin=$(pg_config --bindir)

as_owner=()
if ((EUID == 0)); then # PostgreSQL refuses to run as root.
  chown postgres "$dir"
  as_owner=(setpriv --reuid postgres --regid postgres --init-groups)
fi
cd "$dir"

if (($# > 1)); then
  "${as_owner[@]}" "$bin/pg_basebackup" --no-sync -c fast -R -h "$2" -U scoresheet -D data
else
  "${as_owner[@]}" "$bin/initdb" --no-sync --locale C -A trust -U scoresheet data >/dev/null
fi
trap '"${as_owner[@]}" "$bin/pg_ctl" -s -D data -m immediate stop' EXIT
"${as_owner[@]}" "$bin/pg_ctl" -s -w -D data -l log -o "-k '$dir' -h '${LISTEN_ON:-}'" start </dev/null
touch ready
cat >/dev/null
