import sys
from types import SimpleNamespace

import pytest

from dagster_bancada.cli import main


@pytest.fixture
def bancada(capsys, monkeypatch, tmp_path):
    """The command's own entry point, in this process and in a temporary folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DAGSTER_HOME", raising=False)

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["bancada", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ending.value.code, out=out, err=err)

    return call
