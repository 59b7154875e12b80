#!/bin/sh
# Uses the Debian package as an operator would. fresh_root.py runs it as root in a booted system,
# which has the package installed, a copy of it and two games in /root, and PostgreSQL.
set -eux
cd /
store=/var/lib/scoresheet
backups=/var/backups/scoresheet
key=/etc/scoresheet/keys/0-installed.secret
database=postgresql@15-main

eventually() {
  for _ in $(seq 120); do
    if "$@"; then return; fi
    sleep 0.5
  done
  journalctl -u scoresheet -n 20 --no-pager
  return 1
}

# refused CAUSE COMMAND...
refused() {
  cause=$1
  shift
  if said=$("$@" 2>&1); then return 1; fi
  echo "$said" | grep -F -- "$cause"
}

as() {
  user=$1
  shift
  runuser -u "$user" -- "$@"
}

unit() { systemctl show --value -p "$1" scoresheet; }
has_restarted() { test "$(unit NRestarts)" -ge "$1"; }
holds() { eventually scoresheet health && test "$(scoresheet matches --json | wc -l)" = "$1"; }
play() { scoresheet simulate chess --matches 2 --seed "$1" --quiet; }

# Installing starts nothing, and only the installed key lets a caller in.
test "$(unit ActiveState) $(unit UnitFileState)" = "inactive disabled"
test -s /usr/share/doc/scoresheet/copyright
systemctl enable --now scoresheet
eventually scoresheet health
refused "needs a token" scoresheet matches
refused "Permission denied" as nobody scoresheet token --key $key --role admin --subject me
refused "Permission denied" as nobody ls $store
refused "Permission denied" as nobody ls $backups
SCORESHEET_TOKEN=$(scoresheet token --key $key --role admin --subject me)
export SCORESHEET_TOKEN
play first
holds 2

# systemd skips what a container does not allow, so see that the sandbox is in force.
filters() { sed -n 's/^Seccomp_filters:\s*//p' "/proc/$1/status"; }
test "$(filters "$(unit MainPID)")" -gt "$(filters $$)"
refused "Read-only" nsenter --mount --target "$(unit MainPID)" touch /var/lib/elsewhere

# A backup lands where it outlives the service, or is refused.
refused $backups scoresheet backup /tmp/lost
scoresheet backup $backups/monday
play second

# An upgrade restarts the service, and keeps its key and its store.
before=$(unit MainPID)
dpkg -i /root/scoresheet_*.deb
test "$(unit MainPID)" != "$before"
holds 4

systemctl stop scoresheet
test "$(unit Result)" = success
mv $store $store.old
scoresheet restore $backups/monday --data $store
systemctl start scoresheet
holds 2
scoresheet verify --all

# The same unit on PostgreSQL, with the lines that /etc/default/scoresheet suggests.
systemctl stop scoresheet
systemctl start $database
as postgres psql -c "CREATE USER scoresheet PASSWORD 'open'" -c "CREATE DATABASE scoresheet OWNER scoresheet"
as scoresheet scoresheet migrate --data $store --store postgres:///scoresheet
install -m 0640 -g scoresheet $store/signing-key.pem /etc/scoresheet/
echo "*:*:*:scoresheet:open" | install -m 0600 -o scoresheet /dev/stdin /etc/scoresheet/pgpass
sed -i -E '/^SCORESHEET_OPTIONS/d; s/^# (SCORESHEET_OPTIONS="--store|PGPASSFILE)/\1/' /etc/default/scoresheet

# It outwaits a database that is down for longer than systemd's default patience, five starts.
systemctl stop $database
systemctl start scoresheet
eventually has_restarted 6
systemctl start $database
holds 2
journalctl -u scoresheet | grep "with the store in PostgreSQL"

# Once it is up, it goes on through a restart of the database.
before=$(unit MainPID)
systemctl restart $database
play third
holds 4
scoresheet verify --all
test "$(unit MainPID)" = "$before"

# In its sandbox it runs TypeScript, and compiles WebAssembly.
scoresheet rules add /root/plunder.js
scoresheet simulate plunder --matches 2 --quiet
scoresheet rules add /root/probe.wasm
printf '%s\n' '{"game":"probe","seed":"s"}' '{"action":{}}' | scoresheet import -
holds 7
scoresheet verify --all

# Removing stops it. A purge takes what installing made, but for the store and its backups.
dpkg --remove scoresheet
test "$(unit MainPID)" = 0
dpkg --purge scoresheet
test ! -L /etc/systemd/system/multi-user.target.wants/scoresheet.service
test ! -e $key
test -s $store/signing-key.pem
test -s $backups/monday/SHA256SUMS
