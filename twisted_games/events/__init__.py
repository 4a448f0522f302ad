"""
What a session is told: frozen values, with ids in place of objects.

An event's fields are its keys in the native protocol's JSON. Only `detail` and
`Paired` have no place there.
"""

from twisted_games.events.accounts import (
    Account,
    BanEntry,
    Bans,
    Forgotten,
    Mine,
    MineEntry,
    Password,
    Profile,
    ProfileEntry,
    Top,
    TopEntry,
    Who,
    WhoEntry,
)
from twisted_games.events.lists import (
    GameEntry,
    Games,
    History,
    MatchEntry,
    Replay,
    RoomEntry,
    Rooms,
)
from twisted_games.events.matches import CHAT_RETOLD as CHAT_RETOLD
from twisted_games.events.matches import NO_DATA as NO_DATA
from twisted_games.events.matches import Departure as Departure
from twisted_games.events.matches import (
    Draw,
    End,
    Last,
    Rating,
    Standing,
    Start,
    State,
    Story,
    StoryStep,
)
from twisted_games.events.rooms import LAST as LAST
from twisted_games.events.rooms import Change as Change
from twisted_games.events.rooms import (
    Chat,
    Left,
    Paired,
    Presence,
    Rematch,
    Room,
    RoomDetail,
    Waiting,
    Watchers,
)
from twisted_games.events.rooms import Unrated as Unrated
from twisted_games.events.session import BEHIND as BEHIND
from twisted_games.events.session import DELAYED as DELAYED
from twisted_games.events.session import PROTOCOL as PROTOCOL
from twisted_games.events.session import RECONNECT as RECONNECT
from twisted_games.events.session import RECOVERED as RECOVERED
from twisted_games.events.session import REVISION as REVISION
from twisted_games.events.session import SHUTDOWN as SHUTDOWN
from twisted_games.events.session import UNAVAILABLE as UNAVAILABLE
from twisted_games.events.session import (
    Bye,
    Error,
    Event,
    Hello,
    Help,
    Named,
    Notice,
    Pong,
    Refused,
)
from twisted_games.events.session import closed as closed
from twisted_games.events.session import insecure as insecure

__all__ = [
    "Account",
    "BanEntry",
    "Bans",
    "Bye",
    "Chat",
    "Draw",
    "End",
    "Error",
    "Event",
    "Forgotten",
    "GameEntry",
    "Games",
    "Hello",
    "Help",
    "History",
    "Last",
    "Left",
    "MatchEntry",
    "Mine",
    "MineEntry",
    "Named",
    "Notice",
    "Paired",
    "Password",
    "Pong",
    "Presence",
    "Profile",
    "ProfileEntry",
    "Rating",
    "Refused",
    "Rematch",
    "Replay",
    "Room",
    "RoomDetail",
    "RoomEntry",
    "Rooms",
    "Standing",
    "Start",
    "State",
    "Story",
    "StoryStep",
    "Top",
    "TopEntry",
    "Waiting",
    "Watchers",
    "Who",
    "WhoEntry",
]
