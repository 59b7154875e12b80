#!/usr/bin/env bash
# Builds the game, and runs Scoresheet and the backend until Ctrl-C. What they keep is in run/.
set -euo pipefail
cd "$(dirname "$0")"
game=127.0.0.1:${GAME_PORT:-8080}
grpc=127.0.0.1:${GRPC_PORT:-7420}
http=127.0.0.1:${HTTP_PORT:-7421}

node_modules/.bin/scoresheet-rules build rules.ts -o dist/rules.js
node build.js

umask 077
mkdir -p run/keys
[[ -f run/keys/game.secret ]] || openssl rand -hex 32 >run/keys/game.secret
[[ -f run/webhook.secret ]] || echo "whsec_$(openssl rand -base64 32)" >run/webhook.secret
for role in backend admin; do
  scoresheet token --key run/keys/game.secret --role $role --subject studio --ttl 24h >run/$role.token
done
scoresheet rules add dist/rules.js --viewer dist/viewer.html --data run/store

trap 'jobs -p | xargs -r kill; wait' EXIT
scoresheet serve --data run/store --listen "$grpc" --http "$http" --token-keys run/keys \
  --allow-origin "http://$game" --webhook "http://$game/webhook" --webhook-secret run/webhook.secret &
node dist/backend.js "${game#*:}" "http://$http" &
echo "Watch at http://$http/, with the token in $PWD/run/admin.token"
wait -n
