import time

from clocks import MachineClock

from shared.store.maintenance.clock import doubted_since
from shared.store.site.settings import write_site


def test_a_banner_stays_until_an_administrator_confirms_the_clock(store, admin, guard, monkeypatch):
    machine = MachineClock(monkeypatch, store)
    machine.jump(1200)
    assert "clock jumped. Access that depends on a schedule or a date is refused. Tell" in guard.reads("/")
    assert "was expected" in admin.reads("/confirm")
    assert "reload it" in admin.refusal("/confirm/clock", shown=int(time.time()) - 86_400)
    assert "clock jumped" not in admin.do("/confirm/clock", shown=int(time.time()))
    assert doubted_since(store) is None
    assert "not in doubt" in admin.refusal("/confirm/clock", shown=int(time.time()))


def test_a_banner_stays_until_an_administrator_has_reviewed_a_restore(store, admin, guard):
    write_site(store, unreviewed_backup=time.time() - 40.5 * 86_400)
    assert "An administrator must review it" in guard.reads("/")
    assert "40 days ago" in admin.reads("/confirm")
    assert "Restored from a backup" not in admin.do("/confirm/restore")
    assert "No restore is waiting" in admin.refusal("/confirm/restore")
