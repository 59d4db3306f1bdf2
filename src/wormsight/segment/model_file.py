"""A model is one zip file: `model.json` and any number of weight files. Nothing in it is executable."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError

FORMAT_VERSION = 1
SHIPPED_MODEL = Path(__file__).with_name("worms.model")
MAX_BYTES = 2**31
_DESCRIPTION = "model.json"


class _Description(msgspec.Struct):
    format_version: int
    kind: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class ModelFile:
    kind: str  # names the class that runs it
    settings: dict[str, Any]
    members: dict[str, bytes]

    @cached_property
    def digest(self) -> str:
        """Identifies the model, whatever the file is called."""
        content = msgspec.msgpack.encode([self.kind, self.settings, self.members], order="sorted")
        return hashlib.sha256(content).hexdigest()[:16]

    @classmethod
    def read(cls, path: Path) -> ModelFile:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise WormsightError(f"{path}: a model may hold at most {MAX_BYTES // 2**30} GB.")
                members = {name: archive.read(name) for name in archive.namelist()}
            description = msgspec.json.decode(members.pop(_DESCRIPTION), type=_Description)
        except OSError as error:
            raise WormsightError(f"{path}: cannot read this model ({error.strerror}).") from error
        except (zipfile.BadZipFile, KeyError, msgspec.DecodeError) as error:
            raise WormsightError(f"{path}: not a wormsight model, or a damaged one.") from error
        if description.format_version > FORMAT_VERSION:
            raise WormsightError(f"{path}: this model needs a newer version of wormsight.")
        return cls(description.kind, description.settings, members)

    def write(self, path: Path) -> None:
        description = msgspec.json.encode(_Description(FORMAT_VERSION, self.kind, self.settings))
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, member in {_DESCRIPTION: msgspec.json.format(description), **self.members}.items():
                archive.writestr(zipfile.ZipInfo(name), member)
        write_atomically(path, content.getvalue())
