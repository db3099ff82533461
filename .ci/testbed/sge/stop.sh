#!/bin/bash
cd "$(dirname "$0")"; D=${TMPDIR:-/tmp}/gridsweep-testbed-sge
for p in $(tac "$D/pids"); do kill "$p" 2>/dev/null; for _ in $(seq 150); do kill -0 "$p" 2>/dev/null || break; sleep .1; done; done
rm -f "$D/pids"; echo "left in namespace: [$(ip netns pids gridsweep-testbed-sge)]"; ip netns del gridsweep-testbed-sge
