"""A chat model that follows a script, and reads its tool results as a real one would."""

import json
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult


def call(tool, /, **args):
    return {"name": tool, "args": args}


def ai_message(*calls):
    """Ids start from 0 in every message, as they do with some real models."""
    return AIMessage("", tool_calls=[{"id": f"call-{n}", **each} for n, each in enumerate(calls)])


def read(message):
    """The JSON that a tool result shows to a model."""
    return json.loads(message.text)


class ScriptedModel(BaseChatModel):
    """`script` is a generator function. It yields a call or a list of them, and gets the same of results.

    What it returns is the final answer. It is replayed over the conversation on every turn, so the model has
    no state of its own and survives a resumed run.
    """

    script: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    def _reply(self, messages):
        script = self.script()
        try:
            asked = next(script)
            for results in _results_since_the_request(messages):
                asked = script.send(results if isinstance(asked, list) else results[0])
        except StopIteration as end:
            return AIMessage(end.value or "Done.")
        return ai_message(*asked) if isinstance(asked, list) else ai_message(asked)


def _results_since_the_request(messages):
    turns = []
    for message in messages:
        if isinstance(message, ToolMessage):
            turns[-1].append(read(message))
        elif isinstance(message, AIMessage):
            turns.append([])
        else:
            turns.clear()
    return turns
