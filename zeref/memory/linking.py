"""Linking other memories, for this user."""

from pathlib import Path

from zeref.memory.base import Facade
from zeref.model.claims import KINDS, Json
from zeref.model.errors import ZerefError
from zeref.project import links
from zeref.project.locate import Place
from zeref.sync.linked import OtherMemories


class Linking(Facade):
    def link(self, path: Path, name: str | None) -> Json:
        """A memory that cannot be read now is not linked."""
        name, other = links.planned(self._options.place, path, name)
        claims = self._count_claims(name, other)
        links.add(self._options.place, name, other)
        return {"name": name, "path": str(other.root), "claims": claims, "fault": None}

    def unlink(self, name: str) -> None:
        links.remove(self._options.place, name)

    def links(self) -> list[Json]:
        """Each other memory, with its number of current claims or else the reason why it cannot be read."""
        found = []
        for name, other in links.others(self._options.place).items():
            entry: Json = {"name": name, "path": str(other.root), "claims": None, "fault": None}
            try:
                entry["claims"] = self._count_claims(name, other)
            except ZerefError as error:
                entry["fault"] = str(error)
            found.append(entry)
        return found

    def problems(self) -> list[tuple[str, str]]:
        """For `doctor`: each memory that cannot be read, and what to do."""
        broken = [entry for entry in self.links() if entry["fault"]]
        return [(f"The memory `{entry['name']}` cannot be read.", entry["fault"]) for entry in broken]

    def _count_claims(self, name: str, other: Place) -> int:
        return OtherMemories(self._options).read(name, other, lambda session: session.state.count(KINDS))
