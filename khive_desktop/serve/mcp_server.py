"""The MCP server on stdio. Only this module imports the SDK, which takes over a second to load."""

import asyncio
import logging
import os
from importlib.metadata import version
from typing import Any

import orjson
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from khive_desktop.host.boot import boot
from khive_desktop.host.interruption import on_interruption
from khive_desktop.model.errors import InternalError, InvalidInput, KhiveError, ParseError
from khive_desktop.model.values import Json, check_namespace, new_id
from khive_desktop.packs.desktop.agents import agent_name
from khive_desktop.serve.language import parse
from khive_desktop.serve.protocol import PROTOCOL_VERSION, Arguments, Message
from khive_desktop.serve.requests import envelope
from khive_desktop.serve.router import Router
from khive_desktop.serve.setup import Setup
from khive_desktop.serve.tool import describe

log = logging.getLogger(__name__)

TOOL = "request"
_INSTRUCTIONS = "The user's own knowledge graph. Search it before you answer from memory; propose what it lacks."


class _Handlers:
    """The SDK's low-level server checks neither the tool's name nor its arguments."""

    def __init__(self, router: Router, description: str, caller: Json) -> None:
        self._router, self._caller = router, caller
        self._tool = types.Tool(name=TOOL, description=description, input_schema=Arguments.model_json_schema())

    async def list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[self._tool])

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name != TOOL:
            raise MCPError(types.INVALID_PARAMS, f"unknown tool {params.name!r}; the only one is {TOOL}")
        try:
            arguments = Arguments.parse(params.arguments or {})
            operations = parse(arguments.ops).operations
        except (ParseError, InvalidInput) as error:
            reason = "parse-error" if isinstance(error, ParseError) else "invalid-arguments"
            raise MCPError(types.INVALID_PARAMS, str(error), {"reason": reason} | error.details) from None
        message = Message(**arguments.given(), **self._caller, request_id=new_id())
        try:
            return _reply(await self._router.answer(message))
        except KhiveError as error:
            failure = error
        except Exception as error:
            log.exception("a request crashed")
            failure = InternalError(f"the request raised {type(error).__name__}")
        entries = [{"ok": False, "tool": operation.verb, "error": failure.to_wire()} for operation in operations]
        return _reply(orjson.dumps(envelope(entries)), is_error=True)


def _reply(text: bytes, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text.decode())], is_error=is_error)


def _caller(setup: Setup, actor_id: str | None, config_id: str | None) -> Json:
    agent_name(actor_id)
    fields = {
        "protocol_version": PROTOCOL_VERSION,
        "config_id": config_id,
        "actor_id": actor_id,
        "visible_namespaces": list(map(check_namespace, setup.config.actor.visible_namespaces)),
        "process_ref": os.environ.get("KHIVE_PROCESS_REF"),
        "session_id": new_id(),
    }
    Message.parse({"ops": ""} | fields)
    return fields


async def serve_stdio(setup: Setup, actor_id: str | None) -> None:
    """Until the client hangs up. Settings that cannot be used raise before anything is served."""
    with boot(None, None, **setup.options()) as stand_in:
        router = Router(setup, stand_in)
        description = describe(in_memory=setup.store is None)
        handlers = _Handlers(router, description, _caller(setup, actor_id, router.config_id))
        server: Server[Any] = Server(
            "khive-mcp",
            version=version("khive-desktop"),
            instructions=_INSTRUCTIONS,
            on_list_tools=handlers.list_tools,
            on_call_tool=handlers.call_tool,
        )
        # The default one is for OpenTelemetry.
        server.middleware.clear()
        stopping = asyncio.ensure_future(_exit_when_asked(router))
        try:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            stopping.cancel()
            await router.close()


async def _exit_when_asked(router: Router) -> None:
    asked = asyncio.Event()
    on_interruption(asked.set)
    await asked.wait()
    await router.close()
    # The SDK may be reading stdin on a thread that cannot be stopped, and an ordinary exit would wait for it.
    os._exit(0)
