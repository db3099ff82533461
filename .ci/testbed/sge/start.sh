#!/bin/bash
# One-host Grid Engine, as root, with its own SGE_ROOT, in a private network namespace that has only lo.
# apt-get install --no-install-recommends gridengine-master gridengine-exec gridengine-client iproute2
set -euo pipefail
H=$(cd "$(dirname "$0")" && pwd); D=${TMPDIR:-/tmp}/gridsweep-testbed-sge; NS=gridsweep-testbed-sge
if [ "${1:-}" != inner ]; then
  ip netns add $NS; ip -n $NS link set lo up; ip -n $NS addr add 127.0.0.2/8 dev lo
  exec "$H/in" "$H/start.sh" inner
fi
rm -rf "$D"; mkdir -p "$D"/{default/common,spooldb,qmaster/job_scripts,execd}; cd "$D"
for x in bin lib util utilbin; do ln -s /var/lib/gridengine/$x .; done
C=default/common
sed "s#/var/spool/gridengine#$D#;s#^admin_user.*#admin_user none#" /var/lib/gridengine/$C/bootstrap > $C/bootstrap
echo localhost > $C/act_qmaster; echo "localhost $(hostname)" > $C/host_aliases
/usr/share/gridengine/scripts/init_cluster "$D" default "$D/spooldb" root >init.out
sed "s#/var/spool/gridengine#$D#;s#^min_\(.\)id.*#min_\1id 0#;s#^mailer.*#mailer /bin/true#;s#00:00:40#00:00:02#;s#flush_time=00:00:15#flush_time=00:00:01#" /usr/share/gridengine/default-configuration | grep -v '^conf_version' > global
bg() { n=$1; shift; SGE_ND=1 setsid "$@" </dev/null >"$n.out" 2>&1 & echo $! >> pids; }
await() { for _ in $(seq 300); do "$@" >/dev/null 2>&1 && { echo "${SECONDS}s: $*"; return; }; sleep .3; done; echo "timed out: $*"; "$@"; exit 1; }
bg qmaster /usr/lib/gridengine/sge_qmaster; await qconf -sh
qconf -Mconf global; qconf -as localhost
qconf -ssconf | sed 's/^schedule_interval.*/schedule_interval 0:0:1/' > sched; qconf -Msconf sched
qconf -sq | sed 's/^qname.*/qname all.q/;s/^hostlist.*/hostlist localhost/;s/^slots.*/slots 4/;s/^load_thresholds.*/load_thresholds NONE/;s#^shell  .*#shell /bin/sh#;s/^pe_list.*/pe_list NONE/' > queue; qconf -Aq queue
bg execd /usr/lib/gridengine/sge_execd
up() { qstat -f | grep all.q | grep -qv 'u *$'; }; await up
