"""A save changes only the fields that its user edited, so an old form cannot undo a colleague's change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from shared.errors import Refusal


class EditConflict(Refusal):
    """Two people changed the same field."""


@dataclass(frozen=True)
class Edit:
    """The values that were sent and, from a form, the values that it showed. Others send only their edits."""

    values: Mapping[str, Any]
    shown: Mapping[str, Any] = field(default_factory=dict)

    def changes(self, current: Mapping[str, Any], labels: Mapping[str, str] | None = None) -> dict[str, Any]:
        """Returns the edited fields. `current` has the stored values, in the form that a page shows them.

        Call it inside the transaction that writes them. `labels` names fields whose key users would not know.
        """
        edited = {
            name: value
            for name, value in self.values.items()
            if name not in self.shown or plain(value) != self.shown[name]
        }
        conflicts = [
            (labels or {}).get(name, name.replace("_", " "))
            for name, value in edited.items()
            if name in self.shown and plain(current[name]) not in (self.shown[name], plain(value))
        ]
        if conflicts:
            fields = " and ".join(f'"{label}"' for label in conflicts)
            raise EditConflict(
                f"nothing was saved, because someone else changed {fields} while this page was open:"
                " reload it to see their change"
            )
        return edited


def plain(value: Any) -> Any:
    """Returns the value as it comes back from JSON, which is how a form carries it."""
    return msgspec.json.decode(msgspec.json.encode(value))
