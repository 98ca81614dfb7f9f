import json

import pytest
from support import CHECKOUT

from zeref import InputError
from zeref.routing import ReasoningPolicyError, route

LEVELS = ["LOW", "MEDIUM", "HIGH", "CRITICAL"]
CLASSES = ["fast", "balanced", "deep", "frontier"]


@pytest.mark.parametrize("rank", range(4))
def test_a_request_may_go_cheaper_and_never_dearer(rank):
    assert route(LEVELS[rank]).reasoning_class == CLASSES[rank]
    for wanted in [*CLASSES[: rank + 1], "local", "private"]:
        assert route(LEVELS[rank], wanted).reasoning_class == wanted
    for wanted in CLASSES[rank + 1 :]:
        with pytest.raises(ReasoningPolicyError):
            route(LEVELS[rank], wanted)


def test_model_ids_stand_only_in_the_provider_files():
    models = {route(level, provider=name).model for level in LEVELS for name in ("anthropic", "openai")}
    source = "".join(path.read_text("utf-8") for path in (CHECKOUT / "zeref").rglob("*.py"))
    assert len(models) == 8 and not any(model in source for model in models)


def test_one_file_in_the_memory_adds_a_provider(project, monkeypatch):
    project.write("memory/providers/acme.json", json.dumps({"models": {"fast": "a-1", "local": "a-here"}}))
    assert project.json("route", "high", "--provider", "acme") == {
        "criticality": "HIGH",
        "entitled": "deep",
        "reasoning_class": "fast",
        "provider": "acme",
        "model": "a-1",
    }
    assert route("low", "local", provider="acme", memory=project.root).model == "a-here"
    monkeypatch.chdir(project.root)
    with pytest.raises(InputError, match="no model for private"):
        route("low", "private", provider="acme")
    assert "not entitled" in project.run("route", "low", "--class", "deep", ok=(3,)).stderr


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"models": {"fast": 1}}', '{"models": {"quick": "a"}}'])
def test_a_broken_provider_is_named(project, text):
    project.write("memory/providers/acme.json", text)
    with pytest.raises(InputError, match=r"acme\.json"):
        route("low", provider="acme", memory=project.root)
