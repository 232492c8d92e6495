#!/bin/sh
# Runs Mosquitto from the given folder, and reloads it when its logins change.
# Facegate does that by itself, except from another container.
set -eu
cd "$1"
known=$(cksum passwords acl)
mosquitto -c "$1/mosquitto.conf" &
broker=$!
trap 'kill "$broker"; wait "$broker"; exit' TERM INT
while sleep 1 && kill -0 "$broker" 2>/dev/null; do
    found=$(cksum passwords acl)
    [ "$found" = "$known" ] || kill -HUP "$broker"
    known=$found
done
wait "$broker"
