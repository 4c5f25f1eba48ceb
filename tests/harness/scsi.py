"""SCSI over RDMA, set up by the commands of docs/using.md. It needs the "services" packages."""

from harness.cluster import Cluster
from harness.device import IBDEV
from harness.guest import Guest
from harness.manual import as_root
from harness.storage import DISK_MIB, Storage

TARGETS = "/sys/kernel/config/target"

# What the kernel's target says as it loads, and when a client probes a disk.
LIO_REMARKS = "db_root: cannot open: /etc/target|MODE SENSE: unimplemented page"


class Scsi(Storage):
    """The guests have neither systemd nor udev, so this starts daemons and loads sd_mod itself."""

    path = "/dev/sda"

    def attach(self, command: str) -> None:
        self.client.run(f"modprobe sd_mod; {command}")
        # The node appears before the disk can be opened.
        self.client.wait_until(f"head -c 1 {self.path}")

    def detach(self, command: str) -> None:
        self.client.run(command)
        self.client.wait_until(f"[ ! -e {self.path} ]")


class Lio:
    """The kernel's target, with one fabric."""

    def __init__(self, server: Guest, fabric: str, module: str) -> None:
        self._server = server
        self._fabric = fabric
        self._module = module

    def start(self, command: str) -> None:
        self._server.start("mkdir -p /run/dbus; exec dbus-daemon --system --nofork --nopidfile")
        self._server.wait_until("[ -S /run/dbus/system_bus_socket ]")
        self._server.run(command)

    def stop(self) -> None:
        self._server.run(f"""
            targetcli clearconfig confirm=true
            rmdir {TARGETS}/{self._fabric}; umount /sys/kernel/config; rmmod {self._module}
            rm -r /srv/disk /run/dbus""")
        self._server.console.allow(LIO_REMARKS)


class Iser(Scsi):
    """The client's half."""

    def initiator(self) -> str:
        return self.client.run("sed -n s/^InitiatorName=//p /etc/iscsi/initiatorname.iscsi").strip()

    def log_in(self) -> None:
        self.client.start("mkdir -p /run/lock; exec iscsid --foreground")
        self.client.wait_until("grep ISCSIADM_ABSTRACT_NAMESPACE /proc/net/unix")
        self.attach(as_root("using.md", "iSER")[1])

    def log_out(self) -> None:
        self.detach(as_root("using.md", "iSER")[2])
        self.client.run("iscsiadm -m node -o delete; rmmod ib_iser")


class IserToLio(Iser):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._target = Lio(self.server, "iscsi", "ib_isert")

    def connect(self) -> None:
        self._target.start(f"initiator={self.initiator()}; {as_root('using.md', 'iSER')[0]}")
        self.log_in()

    def disconnect(self) -> None:
        self.log_out()
        self._target.stop()


class IserToTgtd(Iser):
    def connect(self) -> None:
        start, export = as_root("using.md", "iSER with tgtd")
        # As a daemon it would keep the guest agent's pipe open.
        self.server.run(f"truncate -s {DISK_MIB}M /srv/disk; {start} >/dev/null 2>&1")
        self.server.wait_until("tgtadm --mode system --op show")
        self.server.run(f"initiator={self.initiator()}; {export}")
        self.log_in()

    def disconnect(self) -> None:
        self.log_out()
        self.client.console.allow("Power-on or device reset occurred")
        # tgtd frees a connection only when all of its receives have been flushed.
        self.server.wait_until("rdma resource show qp >qps && ! grep tgtd qps")
        self.server.run("""
            tgtadm --lld iser --tid 1 --mode target --op delete
            tgtadm --mode system --op delete; rm /srv/disk""")


class Srp(Scsi):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._target = Lio(self.server, "srpt", "ib_srpt")
        self._serve, self._attach, self._detach = as_root("using.md", "SRP")

    def connect(self) -> None:
        gid = self.client.run(f"cat {IBDEV}/ports/1/gids/0").strip().replace(":", "")
        self._target.start(f"initiator={gid[-16:]}; {self._serve}")
        guid = self.server.run("cat /sys/module/ib_srpt/parameters/srpt_service_guid").strip()
        self.attach(f"guid={guid}; {self._attach}")

    def disconnect(self) -> None:
        # Each of the two modules keeps a PD for as long as it is loaded.
        self.detach(self._detach)
        self.client.run("rmmod ib_srp")
        self._target.stop()
