"""The engine needs no Twisted, and imports point one way."""

import ast
import re

from tests.processes import ROOT, run

PACKAGE = ROOT / "twisted_games"
#: A module belongs to the first layer that matches, and may import those below.
LAYERS = [
    r"cli",
    r"bundled|plugin",
    r"bot|games\.\w+\.client|client",
    r"server",
    r"transports|store",
    r"games\.\w+\.(?!rules|words|gallows|sitting)\w+",
    r"protocols",
    r"interfaces|testing|checker|loading|games",
    r"engine|$",
]
PURE = re.compile(r"$|engine|games\.\w+\.(rules|words|gallows|sitting)")


def modules():
    """Each module's name within the package, and the names that it imports."""
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        imported = []
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                inside = ROOT.joinpath(*node.module.split("."))
                imported += [
                    f"{node.module}.{alias.name}"
                    if (inside / f"{alias.name}.py").exists()
                    else node.module
                    for alias in node.names
                ]
        if parts[0] != "test":
            yield ".".join(part for part in parts if part != "__init__"), imported


def layer(name):
    return next(i for i, p in enumerate(LAYERS) if re.match(rf"({p})(\.|$)", name))


def test_imports_point_one_way():
    edges = [
        (name, other.partition(".")[2])
        for name, imported in modules()
        for other in imported
        if other.split(".")[0] == "twisted_games"
    ]
    assert len(edges) > 200
    assert [edge for edge in edges if layer(edge[0]) > layer(edge[1])] == []


def test_the_engine_and_the_rules_use_no_socket_and_no_clock():
    banned = {"twisted", "zope", "socket", "select", "asyncio", "time", "datetime"}
    pure = {name: imported for name, imported in modules() if PURE.match(name)}
    assert {"", "engine.lobby", "games.hangman.rules"} <= set(pure)
    for name, imported in pure.items():
        assert not banned & {other.split(".")[0] for other in imported}, name


def test_importing_them_loads_no_twisted():
    names = [
        f"twisted_games.{name}" for name, _ in modules() if name and PURE.match(name)
    ]
    code = f"import sys, {', '.join(names)}; print('twisted' in sys.modules)"
    assert run("python", "-c", code).stdout == "False\n"


def test_the_drop_in_installs_no_reactor():
    code = (
        "import sys, twisted.plugins.twisted_games_plugins; "
        "print('twisted.internet.reactor' in sys.modules)"
    )
    assert run("python", "-c", code).stdout == "False\n"
