"""Reading a settings file."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError


class _SettingsLoader(yaml.SafeLoader):
    """Refuses a setting given twice, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value]
        if repeated := next((key for key in keys if keys.count(key) > 1), None):
            raise InputError(f"{repeated}: this setting is given twice; keep one")
        return super().construct_mapping(node, deep)


# Dates stay text, so that a wrong one is refused by the name of its setting.
_SettingsLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def settings_files(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")])


def read_yaml(path: str | os.PathLike[str]) -> dict[Any, Any]:
    try:
        with Path(path).open("rb") as file:
            written = yaml.load(file, _SettingsLoader)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name.") from None
    except yaml.YAMLError as error:
        raise InputError(f"This is not valid YAML in UTF-8: {error}") from None
    if not isinstance(written, dict):
        raise InputError(f"{path} holds no settings. `bancada init` writes a starting file.")
    return written
