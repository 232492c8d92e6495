"""Facegate as a reader, against libosdp's own control panel."""

import threading
import time
from contextlib import closing

import pytest
from osdp_devices import OsdpPanel
from sites import wait_for

from camera_node.door.readers import panel as panel_link
from camera_node.door.readers.panel import PanelLink
from camera_node.door.relays.relay import RelayFault
from shared.wiring import Wiring

KEY = bytes(range(16))
CARD_BITS = "00111101110010110011111110"  # facility 123, card 38527


def link_to(panel, folder, **changes):
    return closing(PanelLink(Wiring(lock="osdp-panel", address=panel.cable.port, **changes), folder / "key"))


def is_ready(link):
    try:
        link.check()
    except RelayFault:
        return False
    return True


def test_a_panel_with_the_key_gets_the_card_number_and_never_a_late_one(tmp_path):
    with OsdpPanel(KEY, strict=True) as panel, link_to(panel, tmp_path, password=KEY.hex()) as link:
        wait_for(lambda: is_ready(link))
        link.send(["8099455"], threading.Event())
        assert wait_for(lambda: panel.cards) == [CARD_BITS]
        panel.panel.stop()
        time.sleep(0.1)
        with pytest.raises(RelayFault, match="did not fetch"):
            link.send(["1"], threading.Event())
        panel.panel.start()
        wait_for(lambda: is_ready(link))
        link.send(["8099455"], threading.Event())
        assert wait_for(lambda: panel.cards[1:]) == [CARD_BITS]
        assert "26 bits" in link.refusal(str(2**24))
        assert "needs a card number" in link.refusal("")


def test_the_first_panel_sets_the_key_and_a_second_cannot(tmp_path, monkeypatch):
    with OsdpPanel(KEY) as panel, link_to(panel, tmp_path) as link:
        wait_for(lambda: is_ready(link))
        link.send(["8099455"], threading.Event())
        assert wait_for(lambda: panel.cards) == [CARD_BITS]
    with OsdpPanel(bytes(16 * [7])) as other, link_to(other, tmp_path) as link:
        assert not is_ready(link)
    assert (tmp_path / "key").read_bytes() == KEY


def test_no_number_goes_out_in_the_clear_unless_staff_chose_that(tmp_path, monkeypatch):
    monkeypatch.setattr(panel_link, "START_SECONDS", 0.1)
    with OsdpPanel() as panel, link_to(panel, tmp_path) as link:
        wait_for(lambda: panel.panel.is_online(0))
        time.sleep(0.3)
        with pytest.raises(RelayFault):
            link.send(["8099455"], threading.Event())
    with OsdpPanel() as panel, link_to(panel, tmp_path, plain=True) as link:
        wait_for(lambda: is_ready(link))
        link.send(["8099455"], threading.Event())
        assert wait_for(lambda: panel.cards) == [CARD_BITS]
