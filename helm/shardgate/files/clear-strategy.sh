#!/bin/sh
# Removes the default parameters of a rolling update from the StatefulSets that are given. That restarts nothing.
#
# Kubernetes refuses another strategy while they are there, and a server-side apply cannot remove what it did not set.
set -eu

for name; do
  api PATCH "statefulsets/$name" '{"spec": {"updateStrategy": {"rollingUpdate": null}}}'
done
