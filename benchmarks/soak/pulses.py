"""Checks a relay's pulses against the log."""

from shared.reasons import Reason, Result

LATEST_PULSE_SECONDS = 4.0  # after its log row: the message's two seconds, the commit's one, the node's one


def pulse_violations(relay, logged, pulse_seconds, ended):
    """`logged` are the door's events. Grants after `ended` may have no answer yet."""
    alarmed = {event.follows for event in logged if event.reason is Reason.LOCK_SILENT}
    unclaimed = [event for event in logged if event.result is Result.GRANTED]
    without_grant = 0
    for began, _ in relay.pulses:
        fitting = [grant for grant in unclaimed if 0 <= began - grant.at <= LATEST_PULSE_SECONDS]
        if fitting:
            unclaimed.remove(min(fitting, key=lambda grant: (grant.id in alarmed, grant.at)))
        else:
            without_grant += 1
    return {
        "late, repeated or unlogged unlocks": without_grant,
        "locks left open": sum(end - began > pulse_seconds + 0.1 for began, end in relay.pulses),
        "grants with neither a pulse nor an alarm": sum(
            grant.at < ended and grant.id not in alarmed for grant in unclaimed
        ),
    }
