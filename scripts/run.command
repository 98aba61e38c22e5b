#!/bin/sh
# On a Mac, double-click this file to start Workbench. The first time, it sets everything up.
WORKBENCH_ASK=1 "$(dirname "$0")/setup" || {
    # Terminal may be set to close its window at once, which would hide the reason.
    printf '\nPress Enter to close.\n' >&2
    read -r _
    exit 1
}
[ $# -gt 0 ] || echo "Starting Workbench. Leave this Terminal window open while you work."
exec "$(dirname "$0")/run" "$@"
