"""
What a session can ask for: frozen values, with ids in place of objects.

Each is a command of the native protocol, except where its docstring says that it
has no spelling there. Where a server has one game, `game` may be left empty.
"""

from twisted_games.commands.accounts import (
    Login,
    Logout,
    Mine,
    Password,
    Profile,
    Register,
    Top,
)
from twisted_games.commands.admin import (
    Announce,
    Ban,
    Bans,
    Close,
    Forget,
    Mute,
    Reset,
    Unban,
    Who,
)
from twisted_games.commands.base import Command
from twisted_games.commands.base import Request as Request
from twisted_games.commands.base import require_command as require_command
from twisted_games.commands.player import (
    Json,
    Name,
    Pace,
    Quit,
    Rename,
    Resume,
    SignOut,
)
from twisted_games.commands.questions import (
    Find,
    Games,
    Help,
    History,
    Ping,
    Replay,
    Rooms,
)
from twisted_games.commands.rooms import BOT_LEVELS as BOT_LEVELS
from twisted_games.commands.rooms import LONGEST_CLOCK as LONGEST_CLOCK
from twisted_games.commands.rooms import (
    Bot,
    Create,
    Draw,
    Host,
    Join,
    Kick,
    Leave,
    Look,
    Move,
    Play,
    Rematch,
    Resign,
    Say,
    Seat,
    StandBy,
    Start,
    Watch,
)
from twisted_games.commands.rooms import bad_clock as bad_clock

__all__ = [
    "Announce",
    "Ban",
    "Bans",
    "Bot",
    "Close",
    "Command",
    "Create",
    "Draw",
    "Find",
    "Forget",
    "Games",
    "Help",
    "History",
    "Host",
    "Join",
    "Json",
    "Kick",
    "Leave",
    "Login",
    "Logout",
    "Look",
    "Mine",
    "Move",
    "Mute",
    "Name",
    "Pace",
    "Password",
    "Ping",
    "Play",
    "Profile",
    "Quit",
    "Register",
    "Rematch",
    "Rename",
    "Replay",
    "Reset",
    "Resign",
    "Resume",
    "Rooms",
    "Say",
    "Seat",
    "SignOut",
    "StandBy",
    "Start",
    "Top",
    "Unban",
    "Watch",
    "Who",
]
