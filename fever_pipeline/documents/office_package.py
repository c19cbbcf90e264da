"""The XML parts of a Word or PowerPoint file, to be changed before office_oxide reads it."""

import posixpath
import zipfile
from io import BytesIO
from typing import Any, Literal

import office_oxide
from lxml import etree

from fever_pipeline.documents.html import parse
from fever_pipeline.formats.decoding import check_expansion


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

    def related(self, name: str, identifier: str) -> Any:
        """The part that another refers to by this id."""
        folder, file = posixpath.split(name)
        links = self.part(f"{folder}/_rels/{file}.rels")
        target = next(
            (each.get("Target", "") for each in links if each.get("Id") == identifier), ""
        )
        return self.part(posixpath.normpath(posixpath.join(folder, target)).lstrip("/"))

    def converted(self, kind: Literal["docx", "pptx"]) -> tuple[Any, Any]:
        """office_oxide's document, and the root of its HTML."""
        changed = BytesIO()
        with zipfile.ZipFile(changed, "w") as copy:
            for name in self.names:
                own = self._parts.get(name)
                copy.writestr(
                    name, self._archive.read(name) if own is None else etree.tostring(own)
                )
        document = office_oxide.Document.from_bytes(changed.getvalue(), kind)
        return document, parse(document.to_html())
