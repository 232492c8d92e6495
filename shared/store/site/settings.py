"""The site's own settings, and the state that goes with them."""

import json
from datetime import datetime, time
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta

from shared.methods import Method
from shared.store.database import Store
from shared.vision.model_files import FeatureSet

Days = Annotated[int, Meta(ge=1, le=36_500)]


class Site(msgspec.Struct, frozen=True):
    time_zone: str = "UTC"
    one_stranger_in: Annotated[int, Meta(ge=100, le=1_000_000)] = 1000
    features: FeatureSet = "learned"  # wanted; the learned ones wherever the models can be had
    method: Method = "anfis"
    nightly_at: time = time(3, 30)
    keep_stranger_pictures_days: Days = 7
    keep_pictures_days: Annotated[int, Meta(ge=0, le=36_500)] = 30
    keep_events_days: Days = 365
    keep_audit_days: Days = 365
    keep_visitors_days: Days = 7
    keep_backups: Annotated[int, Meta(ge=0, le=365)] = 7

    # Kept by Facegate, not set by staff.
    features_in_use: FeatureSet | None = None  # None until the first start
    model: int = 0  # 0 is the shipped one
    default_group: int | None = None
    retraining_paused: bool = False  # since a rollback
    clock_alarm: bool = False  # whether the present doubt about the clock has had its alarm
    unreviewed_backup: float | None = None  # when the backup was made that a new machine took on trust

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def false_grant_rate(self) -> float:
        return 1 / self.one_stranger_in

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, self.zone)


# What staff may set directly. The method changes by training with it.
SETTINGS = {
    "time_zone": "The zone of schedules and shown times, such as Europe/Berlin",
    "one_stranger_in": "At most one stranger's visit in this many is granted; ω follows from it",
    "features": "learned (wherever the models can be had) or built-in",
    "nightly_at": "When retraining, expiry and the backup run",
    "keep_stranger_pictures_days": "How long pictures and features of unknown faces are kept",
    "keep_pictures_days": "How long pictures of enrolled people's visits are kept; 0 keeps none",
    "keep_events_days": "How long events are kept, which show people's movements",
    "keep_audit_days": "How long the audit trail of staff's changes is kept",
    "keep_visitors_days": "How long after its end a pass is erased, with the visitor's name",
    "keep_backups": "How many nightly backups are kept; 0 makes none",
}


def read_site(store: Store) -> Site:
    return msgspec.convert(dict(store.execute("SELECT name, value FROM site")), Site)


def write_site(store: Store, **values: Any) -> None:
    for name, value in values.items():
        store.execute("REPLACE INTO site VALUES (?, ?)", [name, json.dumps(msgspec.to_builtins(value))])
