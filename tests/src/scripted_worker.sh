#!/bin/sh
# Stands in for levpro, by a link in a test's folder. As the worker it only joins the host to the test's pipes.
folder=${0%/*}
[ "$1" = worker ] || exec "$folder/real-levpro" "$@"
cat "$folder/replies" &
exec cat >"$folder/requests"
