"""A worker's probes. They are served from the loop that executes its runs, so a stuck loop fails them."""

from aiohttp import web
from django.core.management import CommandError

from agentsite.ops.monitoring import probes


async def listen(host: str, port: int) -> None:
    application = web.Application()
    application.add_routes([web.get(path, _answer) for path in probes.PATHS])
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise CommandError(f"Couldn't listen: {error}. Choose another address with --host or --port.") from None


async def _answer(request: web.Request) -> web.Response:
    authorization = request.headers.get("Authorization", "").encode(errors="surrogateescape")
    reply = await probes.answer(request.path, authorization)
    return web.Response(status=reply.status, body=reply.body, headers=reply.headers)
