"""Runs a command where only loopback exists, so that Link's and NDI's multicast stays there.

    python private_network.py COMMAND...

The namespace has a system bus and an Avahi of its own, through which NDI finds its sources.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

#: Set for the command that runs inside.
MARK = "AFIELD_PRIVATE_NETWORK"

_UNSHARE = [
    *("unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])),
    *("--pid", "--kill-child", "--mount-proc"),  # so that nothing inside outlives it
]
_BUS = """<busconfig>
  <listen>unix:path=/run/bus</listen>
  <policy context="default">
    <allow user="*"/> <allow own="*"/> <allow send_destination="*"/> <allow receive_sender="*"/>
  </policy>
</busconfig>"""
_AVAHI = "[server]\nallow-interfaces=lo\nuse-ipv6=no\n"
_PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"


def command(*inside):
    return [*_UNSHARE, sys.executable, __file__, "--inside", *map(str, inside)]


def refusal():
    """Why there can be no such namespace here, or None."""
    trial = [*_UNSHARE, "mount", "-t", "tmpfs", "none", "/run"]
    done = subprocess.run(trial, capture_output=True, text=True, timeout=60)
    return f"unshare is refused here: {done.stderr.strip()}" if done.returncode else None


def _start(*daemon, ready):
    process = subprocess.Popen(daemon, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    end = time.monotonic() + 60
    while not Path(ready).exists():
        assert time.monotonic() < end, f"{daemon[0]} is not ready after a minute"
        assert process.poll() is None, f"{daemon[0]} did not start: {process.stderr.read()}"
        time.sleep(0.01)
    return process


def _inside(*wanted):
    os.environ.update(PATH=_PATH, DBUS_SYSTEM_BUS_ADDRESS="unix:path=/run/bus")
    os.environ.update({MARK: "1", "NDI_CONFIG_DIR": "/run"})
    for step in (
        "mount -t tmpfs none /run",
        "ip link set lo up multicast on",
        "ip route add 224.0.0.0/4 dev lo",
    ):
        subprocess.run(step.split(), check=True)
    if Path(displays := "/tmp/.X11-unix").exists():  # an Xvfb here would take another's number
        subprocess.run(["mount", "-t", "tmpfs", "none", displays], check=True)
    Path("/run/bus.conf").write_text(_BUS)
    Path("/run/avahi.conf").write_text(_AVAHI)
    if os.stat("/etc/passwd").st_uid != 0:
        # Avahi gives its folder to its own user, and only root exists here.
        Path("/run/passwd").write_text("root:x:0:0::/:\navahi:x:0:0::/:\n")
        Path("/run/group").write_text("root:x:0:\navahi:x:0:\n")
        for name in ("passwd", "group"):
            subprocess.run(["mount", "--bind", f"/run/{name}", f"/etc/{name}"], check=True)
    daemons = [_start("dbus-daemon", "--config-file=/run/bus.conf", ready="/run/bus")]
    try:
        avahi = ("avahi-daemon", "-f", "/run/avahi.conf", "--no-drop-root", "--no-chroot")
        daemons.append(_start(*avahi, "--no-rlimits", ready="/run/avahi-daemon/socket"))
        return subprocess.run(wanted).returncode
    finally:
        for daemon in reversed(daemons):
            daemon.kill()
            daemon.wait()


if __name__ == "__main__":
    if sys.argv[1] == "--inside":
        sys.exit(_inside(*sys.argv[2:]))
    sys.exit(subprocess.run(command(*sys.argv[1:])).returncode)
