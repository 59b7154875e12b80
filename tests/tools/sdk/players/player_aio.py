"""The asyncio client's part in tests/e2e/test_clients.py, which describes it."""

import asyncio
import json
import sys
from pathlib import Path

from scoresheet import ScoresheetError
from scoresheet.aio import Client


async def token():
    print("token", flush=True)
    return await asyncio.to_thread(Path(sys.argv[2]).read_text)


async def watch(seat):
    async for update in seat.watch(from_start=True):
        if update.event:
            print("saw", update.event.sequence, update.view["total"], flush=True)


async def play(seat):
    while line := await asyncio.to_thread(sys.stdin.readline):
        try:
            receipt = await seat.act(json.loads(line))
            print("stored", receipt.events, flush=True)
        except ScoresheetError as error:
            print("refused", error.reason, flush=True)


async def main():
    async with Client(sys.argv[1], token) as client:
        seat = await client.join("m", 0)
        await asyncio.gather(watch(seat), play(seat))


asyncio.run(main())
