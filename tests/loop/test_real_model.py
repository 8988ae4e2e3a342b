"""The loop with a real model. Opt in with a local OpenAI-compatible server:

YAMEM_TEST_LOOP_URL=http://localhost:8080/v1 YAMEM_TEST_LOOP_MODEL=NAME pytest -n0 tests/loop/test_real_model.py
"""

import json
import os

import pytest
from conftest import entries, read, texts, user_config

from yamem.loop.ledgers import Ledgers
from yamem.loop.runner import Runner

URL = os.environ.get("YAMEM_TEST_LOOP_URL", "")
MODEL = os.environ.get("YAMEM_TEST_LOOP_MODEL", "local")


@pytest.mark.skipif(not URL, reason="needs YAMEM_TEST_LOOP_URL")
def test_a_fact_is_saved_by_a_tool_call_and_used_after_sleep(memory):
    settings = {"base_url": URL, "models": [MODEL], "small_models": [MODEL], "reply_tokens": 150}
    user_config(f"loop: {json.dumps(settings)}\n")
    ledgers = Ledgers(memory)

    def answer_to(message):
        earlier = len(ledgers.for_owner())
        ledgers.say(message)
        for _ in range(6):
            Runner(memory, max_ticks=1).run()
            if answers := ledgers.for_owner()[earlier:]:
                return answers[0].text
        pytest.fail("The model sent no answer.")

    answer_to("Remember this fact: the kiln peaks at 1247 degrees.")
    actions = map(json.loads, read(memory, "loop/actions.jsonl").splitlines())
    assert any(one["tool"] == "remember" and "1247" in str(one.get("intent")) for one in actions)
    assert "1247" in " ".join(texts(entries(memory, "MEMORY.md")))
    Runner(memory, session_ticks=1, max_ticks=1).run()
    assert list(memory.root.glob("loop/history/*.json"))
    assert "1247" in answer_to("At how many degrees does the kiln peak?")
