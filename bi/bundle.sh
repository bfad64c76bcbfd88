#!/bin/sh
# Packs the starter dashboard for Superset's import, with a database URL in it.
set -eu
umask 077
url="${1:?Usage: bundle.sh URL FILE}"
copy="$(mktemp -d)"
trap 'rm -r "$copy"' EXIT
cp -R "$(dirname "$0")/superset" "$copy/termscore"
printf "sqlalchemy_uri: '%s'\n" "$url" >> "$copy/termscore/databases/termscore.yaml"
python3 -m zipfile --create "${2:?Usage: bundle.sh URL FILE}" "$copy/termscore"
