"""The projects that `twisted-games new` writes. test_install.py installs them."""

import ast
from importlib import import_module

import pytest

from tests.processes import BIN, run, succeed


@pytest.mark.parametrize(
    "name",
    [
        "take-away",
        pytest.param("data", marks=pytest.mark.slow),
        pytest.param("test-case", marks=pytest.mark.slow),
    ],
)
def test_a_project_passes_its_own_tests_whatever_its_name(tmp_path, name):
    succeed(BIN / "twisted-games", "new", name, "--protocol", cwd=tmp_path)
    tested = run("python", "-m", "unittest", cwd=tmp_path / name)
    assert tested.returncode == 0, tested.stderr
    assert "Ran 6 tests" in tested.stderr


def test_a_project_imports_only_public_names(tmp_path):
    succeed(BIN / "twisted-games", "new", "mine", "--protocol", cwd=tmp_path)
    imports = [
        node
        for path in tmp_path.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("twisted_games")
    ]
    assert imports
    for node in imports:
        public = {*import_module(node.module).__all__, "commands", "events"}
        assert {alias.name for alias in node.names} <= public
