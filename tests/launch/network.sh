# shellcheck shell=bash
# Sourced after common.sh: two hosts, `a` and `b`, as network namespaces. The launcher uses the link
# named `control`, and UCX the one named `data`.
need_sandbox
need ip

mount -t tmpfs tmpfs /run
ip netns add a
ip netns add b
# join LINK SUBNET
join() {
    ip link add "$1" netns a type veth peer name "$1" netns b || skip "veth links can't be made here"
    ip -n a address add "$2.1/24" dev "$1"
    ip -n b address add "$2.2/24" dev "$1"
    for host in a b; do
        ip -n $host link set lo up
        ip -n $host link set "$1" up
    done
}
join control 10.77.1
join data 10.77.2
# UCX passes over a link until the kernel has seen its carrier.
links_are_up() { [[ $(ip -all netns exec ip link show | grep -c 'state UP') == 4 ]]; }
await links_are_up
printf '%s\n' '127.0.0.1 localhost' '10.77.1.1 a' '10.77.1.2 b' >hosts
mount --bind hosts /etc/hosts

# It stands in for ssh: agent [OPTION...] HOST COMMAND
cat >agent <<'END'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
END
chmod +x agent

export UCX_TLS=tcp,self UCX_NET_DEVICES=data
export OMPI_MCA_oob_tcp_if_include=control OMPI_MCA_plm_rsh_agent=$PWD/agent
export PRTE_MCA_prte_if_include=control PRTE_MCA_plm_ssh_agent=$PWD/agent

# A prefix that runs a command on host a.
# shellcheck disable=SC2016,SC2034
on_a=(ip netns exec a unshare --uts sh -c 'hostname a; exec "$@"' -)
