"""The minimal booking server on the official Python SDK. Its arguments are a database file and schema.sql."""

import sqlite3
import sys
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from mcp.server import MCPServer
from pydantic import BaseModel

CENTS_PER_HOUR = 3000
ZONE = ZoneInfo("Europe/Berlin")
LAST = "SELECT ends FROM bookings WHERE room = ? AND starts < ? ORDER BY starts DESC LIMIT 1"

database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(Path(sys.argv[2]).read_text())
server = MCPServer("peer", log_level="WARNING")


class Answer(BaseModel):
    id: int = 0
    room: str
    start: datetime
    end: datetime
    total: str
    bookable: bool


def decide(room: str, start: str, minutes: int) -> Answer:
    begins = datetime.fromisoformat(start).replace(tzinfo=ZONE)
    ends = begins + timedelta(minutes=minutes)
    last = database.execute(LAST, (room, ends.timestamp())).fetchone()
    total = f"{CENTS_PER_HOUR * minutes / 6000:.2f}"
    return Answer(room=room, start=begins, end=ends, total=total, bookable=not last or last[0] <= begins.timestamp())


# Async, so that the SDK runs them inline and not on a thread.
@server.tool()
async def get_quote(room: str, start: str, duration_minutes: int, member: str) -> Answer:
    return decide(room, start, duration_minutes)


@server.tool()
async def book_room(room: str, start: str, duration_minutes: int, member: str) -> Answer:
    with database:
        database.execute("BEGIN IMMEDIATE")
        answer = decide(room, start, duration_minutes)
        if not answer.bookable:
            raise ValueError("The room is taken")
        row = (room, answer.start.timestamp(), answer.end.timestamp(), member)
        answer.id = database.execute("INSERT INTO bookings VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
    return answer


server.run()
