"""A stream that goes out and comes back in, over loopback. Both ends are PyAV's."""

import pytest

from peers import free_tcp_port, pump_until
from set_rig import free_port
from test_network import CARD, QUARTERS, over_black, quarters, sheet  # noqa: F401


@pytest.mark.parametrize("scheme", ["tcp", "udp"])
def test_a_stream_goes_out_and_comes_back(sheet, scheme):  # noqa: F811
    url = f"{scheme}://127.0.0.1:{free_port() if scheme == 'udp' else free_tcp_port()}"
    source = url if scheme == "udp" else f"{url}?listen"
    toml = f'[[outputs]]\nstream = "{url}"\nfps = 10\nsize = [128, 96]'
    show = sheet(f'{CARD}\nback = videoFromStream("{source}")', toml)
    back = show.names["back"]

    def shows_card():
        got = quarters(back.read()[::-1])[..., :3]
        return abs(got - over_black(QUARTERS)).max() <= 4

    pump_until(show, lambda: back.available and back.width == 128 and shows_card())
