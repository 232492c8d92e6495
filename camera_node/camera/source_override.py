"""Lets `--camera` stand in for a camera's saved source, until staff save another one."""

from msgspec.structs import replace

from shared.sources import hide_password
from shared.wiring import Camera


class SourceOverride:
    def __init__(self, source: str | None) -> None:
        self._source = source
        self._saved: str | None = None  # what the site had saved when this run began

    @property
    def needs_settings(self) -> bool:
        """Cached settings may be old, so only the recognizer's can say what is being replaced."""
        return self._source is not None and self._saved is None

    @property
    def shown(self) -> str:
        """The source that stands in, as staff may see it. It is empty if none does."""
        return "" if self._source is None else hide_password(self._source)[:200] or "no source"

    def notice(self, saved: Camera) -> None:
        """Takes the camera's settings each time that the recognizer sends them."""
        if self._saved is None:
            self._saved = saved.source
        elif saved.source != self._saved:
            self._source = None

    def applied_to(self, camera: Camera) -> Camera:
        return camera if self._source is None else replace(camera, source=self._source)
