"""Finds each row's photos. Cells are looked up among the folder's files, and never opened as paths."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath

from recognizer.importing.cells import items_in
from recognizer.importing.sheet import Row
from shared.errors import Refusal
from shared.store.names import folded
from shared.vision.read import files_under


class PhotoFolder:
    def __init__(self, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise Refusal(f"{folder} is not a folder")
        self._given = folder is not None
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._unused: dict[Path, str] = {}
        for file in files_under([folder]) if folder else ():
            inside = file.relative_to(folder or "")
            self._unused[file] = inside.as_posix()
            for key in {inside.as_posix(), file.name, file.stem, inside.parent.name} - {""}:
                self._files[folded(key)].append(file)

    @property
    def unused(self) -> list[str]:
        """Returns the files that no row has claimed so far."""
        return sorted(self._unused.values())

    def claim(self, row: Row) -> tuple[list[Path], list[str]]:
        """Returns the row's photos, and a problem for each name that matches no file."""
        files, problems = [], []
        if "photos" not in row.cells:
            files += self._files.get(folded(row.staff_id), [])
        for name in items_in(row.cells.get("photos", ""), lambda name: bool(self._named(name))):
            found = self._named(name)
            if len({file.parent for file in found}) == 1:
                files += found
            elif found:
                problems.append(f"{name}: several sub-folders hold that name: say which")
            else:
                problems.append(
                    f"{name}: {'not among the photos' if self._given else 'no photos were given'}"
                )
        for file in files:
            self._unused.pop(file, None)
        return files, problems

    def _named(self, name: str) -> list[Path]:
        path = PureWindowsPath(name)  # takes both kinds of slash
        return self._files.get(folded(path.as_posix())) or self._files.get(folded(path.name), [])
