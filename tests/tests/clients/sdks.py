"""OpenAI's and Anthropic's own SDKs on every route. Usage: sdks.py URL KEY"""

import json
import sys
from typing import Any, Literal

import anthropic
import openai
from pydantic import BaseModel, Field

URL, KEY = sys.argv[1:]
# So that every answer is checked against the SDK's own types.
gpt: Any = openai.OpenAI(base_url=URL, api_key=KEY, max_retries=0, _strict_response_validation=True)
claude: Any = anthropic.Anthropic(base_url=URL.removesuffix("/v1"), api_key=KEY, max_retries=0, _strict_response_validation=True)
MODEL = gpt.models.list().data[0].id
EXACT = {"model": MODEL, "extra_body": {"temperature": 0}}
CAPITAL = "What is the capital of France? Answer in one word."
WEATHER = "What is the weather in Oslo?"
COUNT = "Count from 1 to 9, with commas."
PERSON = "Ada is a 36-year-old engineer. Nobody knows her town."
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
FUNCTION = {"name": "weather", "description": "The weather in a city now", "parameters": CITY}


class Person(BaseModel):  # type: ignore[misc, unused-ignore]  # The type checker runs without the SDKs.
    name: str
    age: int = Field(ge=0, le=120)
    job: Literal["cook", "engineer"]
    town: str | None


def user(text: str) -> list[Any]:
    return [{"role": "user", "content": text}]


def completions() -> None:
    def create(messages: list[Any], **options: Any) -> Any:
        return gpt.chat.completions.create(messages=messages, **(EXACT | options))

    whole = create(user(CAPITAL))
    assert "Paris" in whole.choices[0].message.content and whole.choices[0].finish_reason == "stop", whole
    with gpt.chat.completions.stream(messages=user(CAPITAL), stream_options={"include_usage": True}, **EXACT) as stream:
        streamed = stream.get_final_completion()
    assert streamed.choices[0].message.content == whole.choices[0].message.content, streamed
    assert streamed.usage.prompt_tokens_details.cached_tokens == whole.usage.prompt_tokens, streamed

    assert create(user(COUNT), stop=["4"]).choices[0].message.content.endswith("3,")
    seeded = [create(user("Invent a word."), seed=seed, max_tokens=6, extra_body={"temperature": 2}) for seed in (7, 7, 8)]
    texts = [answer.choices[0].message.content for answer in seeded]
    assert texts[0] == texts[1] != texts[2] and seeded[0].choices[0].finish_reason == "length", seeded
    person = gpt.chat.completions.parse(messages=user(PERSON), response_format=Person, **EXACT).choices[0].message.parsed
    assert (person.name, person.age, person.job) == ("Ada", 36, "engineer"), person

    tools = [{"type": "function", "function": FUNCTION}]
    said = create(user(WEATHER), tools=tools).choices[0].message
    assert json.loads(said.tool_calls[0].function.arguments) == {"city": "Oslo"}, said
    result = {"role": "tool", "tool_call_id": said.tool_calls[0].id, "content": "17 degrees"}
    assert "17" in create([*user(WEATHER), said, result], tools=tools).choices[0].message.content
    assert create(user("Hello"), tools=tools, tool_choice="required").choices[0].finish_reason == "tool_calls"
    assert not create(user(WEATHER), tools=tools, tool_choice="none", max_tokens=8).choices[0].message.tool_calls
    chunks = list(create(user(WEATHER), tools=tools, stream=True))
    assert chunks[1].choices[0].delta.tool_calls[0].function.name == "weather", chunks


def responses() -> None:
    assert "Paris" in gpt.responses.create(input=CAPITAL, **EXACT).output_text
    with gpt.responses.stream(input=CAPITAL, **EXACT) as stream:
        deltas = [event.delta for event in stream if event.type == "response.output_text.delta"]
        assert stream.get_final_response().output_text == "".join(deltas) != ""
    assert gpt.responses.parse(input=PERSON, text_format=Person, **EXACT).output_parsed.age == 36

    tools = [{"type": "function", "strict": False, **FUNCTION}]
    with gpt.responses.stream(input=WEATHER, tools=tools, tool_choice={"type": "function", "name": "weather"}, **EXACT) as stream:
        call = stream.get_final_response().output[0]
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "17 degrees"}
    assert "17" in gpt.responses.create(input=[*user(WEATHER), call, result], tools=tools, **EXACT).output_text
    with gpt.responses.stream(input=CAPITAL, reasoning={"effort": "low"}, max_output_tokens=6, **EXACT) as stream:
        cut = list(stream)[-1].response
    assert (cut.status, cut.output[0].type) == ("incomplete", "reasoning"), cut


def embeddings() -> None:
    texts = ["A cat sleeps.", "Кошка спит.", "Interest rates rose."]
    cat, kitten, rates = (item.embedding for item in gpt.embeddings.create(model="any", input=texts, encoding_format="float").data)
    cosines = [sum(one * two for one, two in zip(cat, other, strict=True)) for other in (cat, kitten, rates)]
    assert abs(cosines[0] - 1) < 1e-4 and cosines[1] > cosines[2], cosines
    # Left to itself, the SDK asks for base64, which its own types do not admit.
    decoded = openai.OpenAI(base_url=URL, api_key=KEY).embeddings.create(model="any", input=texts[0]).data[0].embedding
    assert max(abs(one - two) for one, two in zip(cat, decoded, strict=True)) < 1e-6
    try:
        gpt.embeddings.create(model="any", input="word " * 2000)
    except openai.BadRequestError:
        return
    raise AssertionError("a long text was cut in silence")


def messages() -> None:
    def create(history: list[Any], **options: Any) -> Any:
        return claude.messages.create(messages=history, max_tokens=60, **EXACT, **options)

    assert claude.models.list().data[0].id == MODEL
    whole = create(user(CAPITAL), system="Be exact.")
    assert "Paris" in whole.content[0].text and whole.stop_reason == "end_turn", whole
    counted = claude.messages.count_tokens(model=MODEL, messages=user(CAPITAL), system="Be exact.")
    assert counted.input_tokens == whole.usage.input_tokens + whole.usage.cache_read_input_tokens, counted
    with claude.messages.stream(messages=user(COUNT), max_tokens=60, stop_sequences=["x", "4"], **EXACT) as stream:
        stopped = stream.get_final_message()
    assert (stopped.stop_reason, stopped.stop_sequence) == ("stop_sequence", "4"), stopped
    begun = create([*user(COUNT), {"role": "assistant", "content": "1, 2, 3, 4, 5, 6,"}])
    assert begun.content[0].text.strip().startswith("7"), begun
    assert claude.messages.parse(messages=user(PERSON), max_tokens=80, output_format=Person, **EXACT).parsed_output.age == 36

    tools = [{"name": "weather", "description": FUNCTION["description"], "input_schema": CITY}]
    with claude.messages.stream(messages=user(WEATHER), max_tokens=60, tools=tools, tool_choice={"type": "any"}, **EXACT) as stream:
        said = stream.get_final_message()
    assert (said.stop_reason, said.content[0].input) == ("tool_use", {"city": "Oslo"}), said
    result = {"type": "tool_result", "tool_use_id": said.content[0].id, "content": "17 degrees"}
    history = [*user(WEATHER), {"role": "assistant", "content": said.content}, {"role": "user", "content": [result]}]
    assert "17" in create(history, tools=tools).content[0].text


for check in (completions, responses, embeddings, messages):
    check()
