"""The engine needs no Twisted, and imports point one way."""

import ast
import re
from importlib import import_module

from tests.processes import ROOT, run

PACKAGE = ROOT / "twisted_games"
#: A module may import from its own row, and from those below.
LAYERS = [
    "cli|pettingzoo",
    "tournament|workbench",
    "games",
    "plugin|tap",
    "service",
    "client|bot",
    "protocols",
    "transports",
    "cluster",
    "server",
    "store",
    "interfaces|scheduler",
    "testing|checker|loading",
    "lobby",
    "engine|shapes|$",
    "commands|events|codec|text|names|addresses",
]
PURE = re.compile(
    rf"({'|'.join(LAYERS[-3:])}|games\.\w+\.(rules|words|word_\w+|letters|score))(\.|$)"
)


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
                    or (inside / alias.name).is_dir()
                    else node.module
                    for alias in node.names
                ]
        if parts[0] != "test":
            yield ".".join(part for part in parts if part != "__init__"), imported


def layer(name):
    return next(i for i, p in enumerate(LAYERS) if re.match(rf"({p})(\.|$)", name))


def edges():
    return [
        (name, other.partition(".")[2])
        for name, imported in modules()
        for other in imported
        if other.split(".")[0] == "twisted_games"
    ]


def test_imports_point_one_way():
    assert len(edges()) > 200
    assert [edge for edge in edges() if layer(edge[0]) > layer(edge[1])] == []


def test_what_holds_connections_knows_neither_the_lobby_nor_the_hub():
    for name, other in edges():
        if re.match("protocols|transports|client|bot|games", name):
            assert not re.match("lobby|server|cluster|store", other), name


def test_the_bundled_protocols_use_only_public_names():
    wire = ["protocol", "qt", "documents", "requests", "score"]
    paths = [path for stem in wire for path in PACKAGE.glob(f"games/*/{stem}.py")]
    assert len(paths) == 7
    for path in paths:
        own = f"twisted_games.games.{path.parent.name}"
        for node in ast.walk(ast.parse(path.read_text())):
            module = getattr(node, "module", "")
            if module.startswith("twisted_games") and not module.startswith(own):
                public = {*import_module(module).__all__, "commands", "events"}
                assert {alias.name for alias in node.names} <= public, path


def test_shared_code_names_no_game():
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] not in ("games", "test"):
            found = re.search("(?i)guessgame|hangman|tic-?tac", path.read_text())
            assert not found, path


def test_the_engine_and_the_rules_use_no_socket_and_no_clock():
    banned = {"twisted", "zope", "socket", "select", "asyncio", "time", "datetime"}
    pure = {name: imported for name, imported in modules() if PURE.match(name)}
    assert {"", "lobby.lobby", "events", "games.hangman.rules"} <= set(pure)
    for name, imported in pure.items():
        assert not banned & {other.split(".")[0] for other in imported}, name


def test_importing_them_or_the_authors_tools_loads_no_twisted():
    free = re.compile(rf"{PURE.pattern}|({LAYERS[-4]})(\.|$)")
    names = [
        f"twisted_games.{name}" for name, _ in modules() if name and free.match(name)
    ]
    code = f"import sys, {', '.join(names)}; print('twisted' in sys.modules)"
    assert run("python", "-c", code).stdout == "False\n"


def test_the_drop_in_installs_no_reactor():
    code = (
        "import sys, twisted.plugins.twisted_games_plugins; "
        "print('twisted.internet.reactor' in sys.modules)"
    )
    assert run("python", "-c", code).stdout == "False\n"
