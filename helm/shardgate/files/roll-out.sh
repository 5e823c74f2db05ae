#!/bin/sh
# Replaces the outdated pods of the StatefulSets that are given, and ends when all are current and ready.
#
# Kubernetes' own rolling update deletes a pod although one with a lower number is not ready, and asks no disruption
# budget. This evicts the pods, as a drain does, so the API server refuses to take one that its group cannot spare.
set -eu

# Prints the text or number that follows the first match of a pattern in some JSON.
after() {
  printf %s "$2" | grep -oE "$1\"?[0-9A-Za-z:._-]+" | head -n 1 | sed -E "s/$1\"?//"
}

ready='"type":"Ready"[^}]*"status":'

# Whether the pod has been ready since its container last started. Its unreadiness may then be a passing one.
has_served() {
  started=$(after '"state":\{"running":\{"startedAt":' "$1" | tr -cd 0-9)
  unready=$(after "$ready\"False\"[^}]*\"lastTransitionTime\":" "$1" | tr -cd 0-9)
  [ -n "$started" ] && { [ -z "$unready" ] || [ "$unready" -gt "$started" ]; }
}

# Takes a pod's name and the revision that it should have, and prints what it is waited for.
step() {
  pod=$(api GET "pods/$1") || { echo "$1 cannot be read yet"; return; }
  only="{\"preconditions\": {\"uid\": \"$(after '"uid":' "$pod")\"}}"
  eviction="{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"$1\"},
    \"deleteOptions\": $only}"
  if [ -n "$(after '"deletionTimestamp":' "$pod")" ]; then
    echo "$1 is stopping"
  elif [ "$(after '"controller-revision-hash":' "$pod")" = "$2" ]; then
    [ "$(after "$ready" "$pod")" = True ] || echo "$1 is current, and not ready yet"
  elif $is_first_round && [ "$(after "$ready" "$pod")" != True ] && ! has_served "$pod"; then
    # The upgrade may be what mends it. Later on, a good pod that restarts must not be lost to a bad upgrade.
    api DELETE "pods/$1" "$only" >/dev/null || true
    echo "$1 has not been ready since it started, and is replaced at once"
  elif answer=$(api POST "pods/$1/eviction" "$eviction" 2>&1); then
    echo "$1 is evicted"
  elif [ "$(after '"code":' "$answer")" = 429 ]; then
    echo "$1 is outdated, and stays until the others of its group are ready"
  else
    echo "$1 cannot be evicted: $answer"
  fi
}

# Prints nothing once the StatefulSet is rolled out.
round() {
  state=$(api GET "statefulsets/$1") || state=
  generation=$(after '"generation":' "$state")
  if [ -z "$generation" ] || [ "$generation" != "$(after '"observedGeneration":' "$state")" ]; then
    echo "$1 has not been taken up by its controller yet"
    return 1
  fi
  revision=$(after '"updateRevision":' "$state")
  # This script may have been restarted since it replaced the first pods.
  case $(after '"updatedReplicas":' "$state") in
    '' | 0) ;;
    *) is_first_round=false ;;
  esac
  for number in $(seq $(($(after '"spec":\{"replicas":' "$state") - 1)) -1 0); do
    step "$1-$number" "$revision"
  done
}

begun=' '
last=
while :; do
  waits=
  for name; do
    case $begun in
      *" $name "*) is_first_round=false ;;
      *) is_first_round=true ;;
    esac
    if lines=$(round "$name") && $is_first_round; then
      begun="$begun$name "
    fi
    waits="$waits${lines:+$lines
}"
  done
  [ -n "$waits" ] || break
  [ "$waits" = "$last" ] || printf '%s\n%s' "$(date -u +%FT%TZ)" "$waits"
  last=$waits
  sleep 2
done
echo "Every pod is current and ready"
