#!/bin/sh
# Writes the stack's settings, with new secrets, to a file that only you can read. It never replaces one.
set -euC
umask 077
campus="$(cd "${1:?Usage: write-env.sh CAMPUS [FILE]}" && pwd)"
file="${2:-$(dirname "$0")/.env}"
{
    printf "CAMPUS='%s'\n" "$campus"
    for name in ADMIN_PASSWORD BROKER_PASSWORD JWT_SECRET POSTGRES_PASSWORD SESSION_SECRET; do
        echo "$name=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')"
    done
    echo "FERNET_KEY=$(head -c 32 /dev/urandom | base64 | tr '+/' '-_')"
} > "$file"
echo "Wrote $file. Airflow's user is admin, and its password is ADMIN_PASSWORD there."
