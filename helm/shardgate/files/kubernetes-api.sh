#!/bin/sh
# Comes before each script that calls Kubernetes.
set -eu
account=/etc/shardgate/account
case $KUBERNETES_SERVICE_HOST in
  *:*) server="https://[$KUBERNETES_SERVICE_HOST]:$KUBERNETES_SERVICE_PORT" ;;
  *) server="https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT" ;;
esac

# Takes a method, a path in the pod's namespace and perhaps a body. The token is read each time, since it gets renewed.
api() {
  case $2 in
    statefulsets/*) group=apis/apps/v1 ;;
    *) group=api/v1 ;;
  esac
  case $1 in
    PATCH) type=application/merge-patch+json ;;
    *) type=application/json ;;
  esac
  curl --silent --show-error --fail-with-body --max-time 30 --noproxy '*' --cacert $account/ca.crt \
    --header "Authorization: Bearer $(cat $account/token)" --header "Content-Type: $type" \
    --request "$1" ${3:+--data "$3"} "$server/$group/namespaces/$(cat $account/namespace)/$2?pretty=false"
}
