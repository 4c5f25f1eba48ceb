"""Both of Debian's MPIs run a job across the guests, started as docs/using.md says."""

import shlex

import pytest

from harness.manual import as_root, documented
from harness.paths import CHECKOUT, PROGRAMS
from harness.workloads import moves_by_rdma

AGENT = CHECKOUT / "tests/guest/applications/mpi-agent"
DEFAULT_MEMLOCK_KIB = 8192

# What each rank sends to the other in the largest all-reduce and all-to-all of mpi_collectives.c.
JOB_BYTES = 4 * 65536 * 4


@pytest.fixture
def named(cluster):
    """The guests, which know each other by name."""
    names = "".join(f"{guest.adapter.ipv4} {guest.name}\n" for guest in cluster.guests)
    for guest in cluster.guests:
        guest.run(f"hostname {guest.name}; printf '{names}' >>/etc/hosts")
    return cluster


def check_job(cluster, mpirun, logged_in=str):
    """The test does the part of sshd, so it starts the client's half as it does the server's."""
    with moves_by_rdma(cluster, JOB_BYTES):
        job = cluster.server.start(logged_in(mpirun))
        cluster.server.wait_until(f"[ -e mpi-command ] || ! kill -0 {job.pid}")
        assert not job.poll()
        cluster.client.run(logged_in(cluster.server.run("cat mpi-command")))
        cluster.server.run("rm mpi-command")
        output = job.wait()
    assert "rank 0 is right" in output and "rank 1 is right" in output


def test_open_mpi(named):
    named.run_on_both(f"ln -sf {PROGRAMS}/mpi_collectives.openmpi program")
    settings = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"
    mpirun, = documented("using.md", "Open MPI")
    check_job(named, f"{settings} PRTE_MCA_plm_ssh_agent={AGENT} {mpirun}")


def as_mpi_user(command):
    """The guests' agent has no limit on locked memory. Only PAM may take the usual one away."""
    su = "su --login --whitelist-environment=RDMAV_DRIVERS mpi"
    return f"ulimit -l {DEFAULT_MEMLOCK_KIB}; {su} --command {shlex.quote(command)}"


@pytest.mark.packages("services")
def test_mpich_as_a_user_who_followed_the_install_page(named):
    named.run_on_both(f"""
        useradd --create-home mpi
        ln -s {PROGRAMS}/mpi_collectives.mpich /home/mpi/program""")
    assert int(named.client.run(as_mpi_user("ulimit -l"))) == DEFAULT_MEMLOCK_KIB
    named.run_on_both(*as_root("install.md", "Locked memory"))

    mpirun, = documented("using.md", "MPICH")
    check_job(named, f"HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC={AGENT} {mpirun}", as_mpi_user)

    named.run_on_both("rm /etc/security/limits.d/pvrdma.conf; userdel --force --remove mpi")
    for guest in named.guests:
        guest.console.allow("Using mlock ulimits for SHM_HUGETLB is obsolete")
