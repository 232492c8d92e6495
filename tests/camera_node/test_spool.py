from camera_node.door.actions import Notice
from camera_node.spool import IN_FLIGHT, MOST_REPORTS, Spool


def test_a_report_made_before_the_clock_was_known_is_dated_afterwards():
    spool = Spool()
    spool.add(Notice("forced open"), now=10)
    spool.set_clock(utc=1_800_000_000, now=70)
    spool.add(Notice("shut"), now=75)
    assert [report.at for report in spool.reports()] == [1_799_999_940, 1_800_000_005]


def test_an_undated_report_of_an_earlier_run_is_not_given_a_wrong_date():
    earlier = Spool()
    earlier.add(Notice("forced open"), now=10)
    spool = Spool(earlier.reports())
    spool.set_clock(utc=1_800_000_000, now=70)
    assert [report.at for report in spool.reports()] == [None]


def test_a_report_is_sent_again_until_its_receipt():
    spool = Spool()
    spool.add(Notice("forced open"), now=0)
    [report] = spool.due(0)
    assert (spool.due(1), spool.due(2)) == ([], [report])
    spool.remove(report.id)
    assert spool.due(10) == []


def test_a_full_spool_keeps_its_alarms_and_still_answers_an_unlock_at_once():
    spool = Spool()
    spool.add(Notice("forced open"), now=0)
    for _ in range(MOST_REPORTS + 5):
        spool.add(Notice("exit request"), now=1)
    spool.add(Notice("unlocked", 9), now=2)
    due = spool.due(2)
    assert (len(spool.reports()), len(due)) == (MOST_REPORTS, IN_FLIGHT + 1)
    assert (due[0].kind, due[-1].grant) == ("forced open", 9)
