#!/bin/bash
# Cancels this cluster's jobs, then ends the daemons start.sh recorded, by pid, in reverse order.
cd "$(dirname "$0")"; D=${TMPDIR:-/tmp}/gridsweep-testbed-slurm
for user in root nobody; do for cluster in test far; do timeout 5 ./in scancel -M $cluster -u $user 2>/dev/null; done; done
for _ in $(seq 20); do [ -z "$(timeout 3 ./in squeue -h -t R,CG,S 2>/dev/null)" ] && break; sleep .5; done
# A test that kills a slurmd starts another, which is in a pid file of its own.
for p in $(cat "$D"/slurmd-*.pid 2>/dev/null) $(tac "$D/pids"); do kill "$p" 2>/dev/null; for _ in $(seq 100); do kill -0 "$p" 2>/dev/null || break; sleep .1; done; done
rm -f "$D/pids"; echo "left in namespace: [$(ip netns pids gridsweep-testbed-slurm)]"; ip netns del gridsweep-testbed-slurm
