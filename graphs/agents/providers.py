"""What providers ask of a conversation that is sent to them again and again."""

import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

_NEEDS_RESPONSES = re.compile(r"(openai:)?(gpt-(5\.6|[6-9]|5[.\d]*-(pro|codex))|codex)")
"""Chat completions refuse these models, or refuse them tools."""
_BINDS_REASONING = re.compile(r"claude|gpt-(6\.[2-9]|[7-9])")


def chat_model(model: str | BaseChatModel) -> BaseChatModel:
    return init_chat_model(model, **client_options(model)) if isinstance(model, str) else model


def client_options(model: str) -> dict[str, Any]:
    """What the client of PROVIDER:NAME needs to call tools."""
    if not _NEEDS_RESPONSES.match(model):
        return {}
    # Unlike chat completions, this API stores every screenshot unless told not to.
    return {"use_responses_api": True, "store": False}


class Rewriting(AgentMiddleware[Any, Any]):
    """Changes what a model is sent, and never the agent's state."""

    @abstractmethod
    def rewrite(self, request: ModelRequest[Any]) -> ModelRequest[Any]: ...

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self.rewrite(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(self.rewrite(request))


class CachePrompts(Rewriting):
    """Asks Anthropic to cache the tools, the prompt and the conversation. Most others cache unasked."""

    def rewrite(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        if (
            "langchain_anthropic" not in packages_of(request.model)
            or "cache_control" in request.model_settings
        ):
            return request
        from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware

        marked: list[ModelRequest[Any]] = []

        def keep(request: ModelRequest[Any]) -> ModelResponse[Any]:
            marked.append(request)
            return ModelResponse([])

        AnthropicPromptCachingMiddleware(unsupported_model_behavior="ignore").wrap_model_call(request, keep)
        return marked[0]


def packages_of(model: object) -> set[str]:
    """Those of its class and its base classes, which are told without importing any of them."""
    return {kind.__module__.partition(".")[0] for kind in type(model).__mro__}


def is_from_claude(message: AIMessage) -> bool:
    return "claude" in _model_name(message)


def binds_reasoning(message: AIMessage) -> bool:
    """Whether its model loses its reasoning when earlier messages change: Claude, and GPT from 6.2."""
    return bool(_BINDS_REASONING.search(_model_name(message)))


def _model_name(message: AIMessage) -> str:
    """The client does not tell: many reach Claude, and Anthropic's also reaches other models."""
    facts = message.response_metadata
    return " ".join(str(facts.get(key)) for key in ("model_name", "model", "model_id")).casefold()


def without_thinking(message: AIMessage) -> AIMessage:
    """Only its text and its calls, wherever its client keeps the rest.

    Claude refuses thinking whose history has changed since, and lets the oldest thinking be left out.
    OpenAI's, Gemini's and DeepSeek's rule is the opposite: theirs must come back with its tool calls.
    """
    text = str(message.text) or ("" if message.tool_calls else "(No answer.)")
    return AIMessage(
        text, tool_calls=message.tool_calls, invalid_tool_calls=message.invalid_tool_calls, id=message.id
    )
