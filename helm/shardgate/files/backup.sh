#!/bin/sh
# Backs up each database into the oldest of its folders. Usage: backup.sh ROOT COPIES DATABASE...
set -eu
root=$1
copies=$2
shift 2

# A folder without a manifest is new, or its first run was interrupted. It comes before all others.
oldest_folder() {
  oldest=$root/$1/1
  for number in $(seq "$copies"); do
    folder=$root/$1/$number
    if [ ! -e "$folder/manifest.json.gz" ]; then
      oldest=$folder
      break
    elif [ -n "$(find "$oldest/manifest.json.gz" -newer "$folder/manifest.json.gz")" ]; then
      oldest=$folder
    fi
  done
  echo "$oldest"
}

status=0
for database in "$@"; do
  target=$(oldest_folder "$database")
  if ! ./shardgate backup "$database" "$target"; then
    # The Job fails, so that somebody looks. But one parked row must not leave all the others without a backup.
    status=1
    ./shardgate backup --skip-undelivered "$database" "$target" || true
  fi
done
exit "$status"
