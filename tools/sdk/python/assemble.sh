#!/usr/bin/env bash
# assemble.sh FOLDER puts the whole package there: the source, the blocking client and the stubs.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
proto=$here/../../../proto
package=$1/scoresheet

rm -rf "$package"
mkdir -p "$package/_blocking"
cp -r "$here/scoresheet/." "$package"
for file in "$package"/aio/*.py; do
  sed -f "$here/blocking.sed" "$file" >"$package/_blocking/${file##*/}"
done
cd "$1"
find "$proto/scoresheet" -name '*.proto' -not -path '*/storage/v1/*' -exec \
  protoc -I "$proto" --plugin=protoc-gen-grpc="$(command -v grpc_python_plugin)" \
  --python_out=. --pyi_out=. --grpc_out=. {} +
