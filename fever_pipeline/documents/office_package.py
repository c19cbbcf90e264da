"""The XML parts of a Word file, to be changed before it is converted."""

import posixpath
import zipfile
from io import BytesIO
from typing import Any

from lxml import etree

from fever_pipeline.formats.decoding import check_expansion

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        check_expansion(data, name)
        self._archive = zipfile.ZipFile(BytesIO(data))
        self.names = self._archive.namelist()
        self._parts: dict[str, Any] = {}

    def part(self, name: str) -> Any:
        """Its root element, which is empty if there is no such part. Changes to it are kept."""
        if name not in self.names:
            return etree.Element("missing")
        if name not in self._parts:
            parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
            self._parts[name] = etree.fromstring(self._archive.read(name), parser)
        return self._parts[name]

    def read(self, name: str) -> bytes:
        return self._archive.read(name)

    def target(self, name: str, identifier: str) -> str:
        """The name of the part that another refers to by this id."""
        folder, file = posixpath.split(name)
        links = self.part(f"{folder}/_rels/{file}.rels")
        target = next(
            (each.get("Target", "") for each in links if each.get("Id") == identifier), ""
        )
        return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")

    def changed(self) -> BytesIO:
        changed = BytesIO()
        with zipfile.ZipFile(changed, "w") as copy:
            for name in self.names:
                own = self._parts.get(name)
                copy.writestr(
                    name, self._archive.read(name) if own is None else etree.tostring(own)
                )
        return changed
