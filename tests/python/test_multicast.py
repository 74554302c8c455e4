"""Link and NDI announce themselves to a whole network, so their tests get a private one."""

import subprocess
import sys
from pathlib import Path

import pytest

import private_network


def test_link_and_ndi_with_real_peers():
    if refusal := private_network.refusal():
        pytest.skip(refusal)
    cases = Path(__file__).with_name("multicast_cases.py")
    command = private_network.command(sys.executable, "-m", "pytest", "-q", "--tb=short", cases)
    command += ["-p", "no:cacheprovider"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
