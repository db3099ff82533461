#!/bin/bash
# Slurm with accounting: a cluster of two nodes, and a second of one. It runs as root, in a private network namespace that has only lo.
# apt-get install --no-install-recommends slurmctld slurmd slurm-client slurmdbd munge mariadb-server iproute2
# Use: ./start.sh; ./in sbatch ...; ./stop.sh
# MariaDB has no password here: for tests only.
set -euo pipefail
H=$(cd "$(dirname "$0")" && pwd); D=${TMPDIR:-/tmp}/gridsweep-testbed-slurm; NS=gridsweep-testbed-slurm
if [ "${1:-}" != inner ]; then
  ip netns add $NS; ip -n $NS link set lo up
  ip -n $NS addr add 127.0.0.2/8 dev lo # with 127.0.0.1 alone getaddrinfo fails and slurmdbd exits
  exec ip netns exec $NS "$H/start.sh" inner
fi
rm -rf "$D"; mkdir -p "$D"/{state,spool/n1,spool/n2,far/state,far/spool}; cd "$D"
for f in slurm slurmdbd far; do sed "s#@D@#$D#g;s#@HOST@#$(hostname -s)#g" "$H/$f.conf.in" > $f.conf; done
chmod 600 slurmdbd.conf; export SLURM_CONF=$D/slurm.conf
echo CgroupPlugin=cgroup/v1 > cgroup.conf # unused, but autodetection aborts slurmd: "ip netns exec" remounts /sys
bg() { n=$1; shift; setsid "$@" </dev/null >"$n.out" 2>&1 & echo $! >> pids; }
await() { for _ in $(seq 600); do "$@" >/dev/null 2>&1 && { echo "${SECONDS}s: $*"; return; }; sleep .2; done; echo "timed out: $*"; exit 1; }
listening() { ss -Hltn "sport = :$1" | grep -q .; }
idle() { [ "$(sinfo -h -N -p main -t idle | wc -l)" = 2 ]; }
mungekey -c -k "$D/munge.key"
bg munged munged -F --key-file="$D/munge.key" --socket="$D/munge.sock" --pid-file="$D/munged.pid" --seed-file="$D/munge.seed"
await munge -n -S "$D/munge.sock"
mariadb-install-db --no-defaults --user=root --datadir="$D/db" --auth-root-authentication-method=normal --skip-test-db >db-install.out 2>&1
bg mariadb mariadbd --no-defaults --user=root --datadir="$D/db" --socket="$D/db.sock" --bind-address=127.0.0.1 --port=13306 --innodb-flush-log-at-trx-commit=0
await mariadb-admin --no-defaults -S "$D/db.sock" ping
bg slurmdbd slurmdbd -D;      await listening 16819
bg slurmctld slurmctld -D -c; await listening 16817
for n in n1 n2; do bg slurmd-$n slurmd -D -N $n; done
SLURM_CONF=$D/far.conf bg far-slurmctld slurmctld -D -c; await listening 16827
SLURM_CONF=$D/far.conf bg far-slurmd slurmd -D -N f1
await idle
await sinfo -M far
# An ordinary user, with a limit on submitted jobs.
sacctmgr --immediate add account lab >/dev/null
sacctmgr --immediate add user nobody account=lab MaxSubmitJobs=5 >/dev/null
