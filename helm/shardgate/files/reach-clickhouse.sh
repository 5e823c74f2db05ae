#!/bin/sh
# Checks that each gateway whose URL is given reaches every ClickHouse server. It changes nothing in ClickHouse.
set -eu

for gateway; do
  health=$(curl --silent --show-error --user "admin:$ADMIN_PASSWORD" "$gateway/actuator/health/clickHouse")
  echo "$gateway: $health"
  echo "$health" | grep -q '"status":"UP"'
done
echo "Every gateway reaches ClickHouse"
