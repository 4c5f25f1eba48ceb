"""Debian's storage servers and clients, over RDMA, on memory-backed disks."""

from abc import ABC, abstractmethod

from harness.cluster import Cluster
from harness.manual import as_root
from harness.workloads import cost_of

MIB = 1 << 20
DISK_MIB = 32
NVME_PORT = 4420
EXPORT_OPTIONS = "rw,no_root_squash,insecure"

# What NVMe says of a keep-alive that falls due while it disconnects.
LAST_KEEP_ALIVE = "long keepalive RTT|failed nvme_keep_alive_end_io"

# What the storage stacks say when they lose a connection, and what the driver says of a reset.
RECONNECTING = (
    "nvme|RPC|rpcrdma|svcrdma|nfs|it reported a fatal error|it refused ACTIVATE"
    "|no client data found"  # NVMe's words for getting no PD
)


class Storage(ABC):
    """Served by the first guest and used by the second, where "path" is a file or a disk.

    The commands that docs/using.md gives are taken from there.
    """

    path: str

    def __init__(self, cluster: Cluster) -> None:
        self.server = cluster.server
        self.client = cluster.client
        self.address = cluster.server.adapter.ipv4

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def disconnect(self) -> None: ...


class Nfs(Storage):
    """Version 3, which is all that the debug kernel has."""

    path = "/mnt/data"
    mount_options = "vers=3,nolock"
    start_server = f"""
        exportfs -o {EXPORT_OPTIONS},fsid=1 192.0.2.0/24:/export
        rpc.nfsd --no-nfs-version 4 2"""

    def connect(self) -> None:
        listen, mount = as_root("using.md", "NFS")
        self.server.run(f"""
            modprobe nfsd
            mkdir -p /export /run/rpcbind /proc/fs/nfsd
            mount -t tmpfs tmpfs /export
            mount -t nfsd nfsd /proc/fs/nfsd
            (setsid rpcbind; setsid rpc.mountd) >/dev/null 2>&1
            {self.start_server}
            {listen}""")
        self.server.console.allow("NFSD: Using")
        self.client.run(mount.replace("vers=4.2", self.mount_options))

    def disconnect(self) -> None:
        self.client.run("umount /mnt")
        self.server.run("""
            rpc.nfsd 0; exportfs -ua; kill $(busybox pidof rpc.mountd rpcbind)
            umount -l /proc/fs/nfsd /export""")


class Nfs42(Nfs):
    mount_options = "vers=4.2"
    # Version 4 walks down from the server's root, and the guests' overlay cannot be exported.
    # So the tmpfs stands for the root. No earlier client has state to reclaim in a grace period.
    start_server = f"""
        mkdir /export/export
        exportfs -o {EXPORT_OPTIONS},fsid=root 192.0.2.0/24:/export
        rpc.nfsd 2
        echo Y >/proc/fs/nfsd/v4_end_grace"""


class Nvme(Storage):
    path = "/dev/nvme0n1"
    use_srq = "N"
    connect_options = ""

    def connect(self) -> None:
        self.server.run(f"""
            ! grep -q ^nvmet_rdma /proc/modules || rmmod nvmet_rdma
            modprobe nvmet-rdma use_srq={self.use_srq}
            grep {self.use_srq} /sys/module/nvmet_rdma/parameters/use_srq
            mount -t configfs configfs /sys/kernel/config
            truncate -s {DISK_MIB}M /tmp/disk
            cd /sys/kernel/config/nvmet
            mkdir subsystems/disk subsystems/disk/namespaces/1 ports/1
            echo 1 >subsystems/disk/attr_allow_any_host
            cd subsystems/disk/namespaces/1
            printf /tmp/disk >device_path; echo 1 >buffered_io; echo 1 >enable
            cd /sys/kernel/config/nvmet/ports/1
            echo rdma >addr_trtype; echo ipv4 >addr_adrfam
            echo {self.address} >addr_traddr; echo {NVME_PORT} >addr_trsvcid
            ln -s /sys/kernel/config/nvmet/subsystems/disk subsystems""")
        connect = as_root("using.md", "NVMe over Fabrics")[0]
        self.client.run(f"{connect.rstrip()} {self.connect_options}")
        # NVMe counts attempts, so the shorter delay alone would cut its default time to a tenth.
        self.client.run("""
            cd /sys/class/nvme/nvme0; echo 1 >reconnect_delay; echo 600 >ctrl_loss_tmo""")
        self.client.wait_until(f"[ -b {self.path} ]")
        self.client.console.allow("Please enable CONFIG_NVME_MULTIPATH")

    def disconnect(self) -> None:
        self.client.run("nvme disconnect -n disk")
        self.server.run("""
            cd /sys/kernel/config/nvmet
            rm ports/1/subsystems/disk
            rmdir ports/1 subsystems/disk/namespaces/1 subsystems/disk
            cd /; umount /sys/kernel/config; rm /tmp/disk""")


class NvmeWithSrq(Nvme):
    use_srq = "Y"


class SmbDirect(Storage):
    path = "/mnt/data"

    def connect(self) -> None:
        self.server.run("""
            mkdir -p -m 777 /tmp/share
            printf '[global]\\nmap to guest = bad user\\n' >/etc/ksmbd/ksmbd.conf
            printf '[share]\\npath = /tmp/share\\n' >>/etc/ksmbd/ksmbd.conf
            printf 'read only = no\\nguest ok = yes\\n' >>/etc/ksmbd/ksmbd.conf
            setsid ksmbd.mountd >/dev/null 2>&1""")
        self.server.wait_until("rdma resource show cm_id | grep LISTEN")
        self.client.run(as_root("using.md", "SMB Direct")[0])

    def disconnect(self) -> None:
        self.client.run("umount /mnt")
        self.server.run("ksmbd.control --shutdown; rm -r /tmp/share")


def fio_command(storage: Storage, mib: int, options: str = "") -> str:
    """Writes blocks of many sizes in random order, then reads each back and checks it."""
    return (
        f"fio --name=verify --filename={storage.path} --size={mib}M --rw=randwrite "
        "--bsrange=4k-256k --direct=1 --ioengine=libaio --iodepth=8 --verify=crc32c "
        f"--verify_fatal=1 --verify_state_save=0 --fallocate=none {options}"
    )


def take_reconnection_warnings(cluster: Cluster) -> None:
    for guest in cluster.guests:
        guest.console.allow(RECONNECTING)


def verify_by_rdma(cluster: Cluster, storage: Storage) -> None:
    with cost_of(cluster, cluster.server) as cost:
        assert "err= 0" in cluster.client.run(fio_command(storage, 8))
    assert cost.bytes >= 2 * 7 * MIB, "the data went some other way than by RDMA"


def check_fio(cluster: Cluster, storage: Storage) -> None:
    storage.connect()
    verify_by_rdma(cluster, storage)
    storage.disconnect()
    cluster.client.console.allow(LAST_KEEP_ALIVE)
