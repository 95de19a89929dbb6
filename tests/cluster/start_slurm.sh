#!/usr/bin/env bash
# The first process of a one-node Slurm that has network, mount and PID namespaces of its own.
# It ends when its standard input closes, and the kernel then ends every other process in them.
set -euo pipefail
state="$1"
node="$(hostname -s)"

ip link set lo up
# With 127.0.0.1 alone, getaddrinfo takes the machine to have no IPv4 at all.
ip address add 127.0.0.2/8 dev lo
echo "127.0.0.1 localhost $node $(hostname)" > "$state/hosts"
mount --bind "$state/hosts" /etc/hosts

# Jobs lose SLURM_CONF on the way, so the config must be at the standard place.
mount -t tmpfs -o mode=755 none /etc/slurm
mount -t tmpfs -o mode=755 none /run
mkdir /run/munge /run/slurmctld /run/slurmd
mknod /run/gpu0 c 1 3
mknod /run/gpu1 c 1 5

echo "Name=gpu Type=standin File=/run/gpu[0-1]" > /etc/slurm/gres.conf
cat > /etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
StateSaveLocation=/run/slurmctld
SlurmdSpoolDir=/run/slurmd
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
JobRequeue=0
AuthInfo=cred_expire=10
ReturnToService=2
GresTypes=gpu
NodeName=$node NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:standin:2
PartitionName=general Nodes=$node Default=YES
PartitionName=cpu-short Nodes=$node
PartitionName=gpu-long Nodes=$node
PartitionName=gpu-brief Nodes=$node MaxTime=12
CONF

mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file "$state/munged.log" --seed-file /run/munge/seed
slurmctld
slurmd

for _ in $(seq 60); do
    if [ "$(sinfo --noheader --partition general --format %t)" = idle ]; then
        echo ready
        read -r _ || true
        exit
    fi
    sleep 0.5
done
tail -n 20 "$state"/*.log
exit 1
