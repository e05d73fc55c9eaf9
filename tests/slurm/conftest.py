"""A real Slurm of one node. `make test-slurm` gives it a network and process ids of its own."""

import os
import secrets
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={home}/munge.socket,cred_expire=10
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=64 RealMemory=64000
PartitionName=all Nodes=ALL Default=YES
"""


def wait_for(is_ready, daemons, home):
    deadline = time.monotonic() + 120
    while not is_ready():
        if time.monotonic() > deadline or any(daemon.poll() is not None for daemon in daemons):
            pytest.fail("Slurm did not start:\n" + (home / "daemons.log").read_text())
        time.sleep(0.1)


def node_is_idle():
    return subprocess.run(["sinfo", "-ho", "%t"], capture_output=True, text=True, check=False).stdout.strip() == "idle"


def configure(home):
    home.chmod(0o755)
    (home / "munge.key").touch(0o600)
    (home / "munge.key").write_bytes(secrets.token_bytes(128))
    (home / "slurm.conf").write_text(CONFIG.format(home=home, host=socket.gethostname().split(".")[0]))
    (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # With only 127.0.0.1, the resolver takes the host to have no IPv4.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)


@pytest.fixture(scope="session", autouse=True)
def slurm():
    assert os.getpid() == 1, "run `make test-slurm`, which keeps these daemons apart from the machine's own"
    daemons = []
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        home = Path(name)
        patch.setenv("PATH", os.environ["PATH"] + ":/usr/sbin")
        patch.setenv("SLURM_CONF", str(home / "slurm.conf"))
        configure(home)
        munge_files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]

        def start(*command):
            with (home / "daemons.log").open("a") as log:
                daemons.append(subprocess.Popen(command, stdout=log, stderr=log))

        try:
            start("munged", "--foreground", f"--socket={home}/munge.socket", *munge_files)
            wait_for((home / "munge.socket").exists, daemons, home)
            start("slurmctld", "-D")
            start("slurmd", "-D")
            wait_for(node_is_idle, daemons, home)
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(60)
