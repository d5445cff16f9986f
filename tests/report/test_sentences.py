"""The two languages' sentences, and the numbers in them."""

import ast
import datetime
import re
import string
from typing import get_args

import pytest

from auditor.evidence.external import ExternalVerdict
from auditor.evidence.paper import PaperVerdict
from auditor.evidence.run import RunVerdict
from auditor.language import Language, system_language
from tests.support import ROOT


def fields(sentence):
    return {name for _, name, _, _ in string.Formatter().parse(sentence) if name}


def codes_given_to(*functions):
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "auditor").rglob("*.py"))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    for call in calls:
        if getattr(call.func, "id", None) in functions:
            code = call.args[2 if call.func.id == "_by_trait" else 0]
            branches = (code.body, code.orelse) if isinstance(code, ast.IfExp) else (code,)
            yield from (it.value for it in branches if isinstance(it, ast.Constant))


def test_both_languages_have_every_sentence_with_the_same_values():
    turkish, english = Language("tr").sentences, Language("en").sentences
    assert turkish.keys() == english.keys()
    assert [key for key in english if fields(turkish[key]) != fields(english[key])] == []


def test_every_code_and_verdict_has_its_sentences():
    wanted = [f"error.{code}" for code in codes_given_to("refusal", "Problem", "fault")]
    wanted += [f"finding.{code}" for code in codes_given_to("found", "_by_trait")]
    for kind, verdicts in (("run", RunVerdict), ("paper", PaperVerdict), ("external", ExternalVerdict)):
        wanted += [
            f"{kind}_{part}.{it}" for it in get_args(verdicts) for part in ("conclusion", "advice", "next")
        ]
    assert len(wanted) > 200
    assert set(wanted) - Language("en").sentences.keys() == set()


def test_every_finding_is_documented():
    page = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    assert [code for code in codes_given_to("found", "_by_trait") if f"`{code}`" not in page] == []


def test_no_turkish_suffix_lands_on_a_computed_value():
    assert [
        key for key, text in Language("tr").sentences.items() if re.search(r"\}[”)]?['’a-zçğıöşü]", text)
    ] == []


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("tr", "0,789; 1.012; %12; −0,50; 0,00; 0,13; 18.12.2026"),
        ("en", "0.789; 1,012; 12%; −0.50; 0.00; 0.13; 18 December 2026"),
    ],
)
def test_numbers_are_written_as_a_native_would(code, text):
    values = 0.7886, 1012, 0.12, -0.5, -0.001, 0.125, datetime.date(2026, 12, 18)
    assert Language(code).format("{0:3}; {1}; {2:%}; {3:2}; {4:2}; {5:2}; {6}", *values) == text


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"LANG": "tr_TR.UTF-8"}, "tr"),
        ({"LANG": "de_DE"}, "en"),
        ({"LANG": "tr_TR", "AUDITOR_LANG": "en"}, "en"),
    ],
)
def test_messages_follow_the_system_with_an_override(settings, code, monkeypatch):
    for name in ("AUDITOR_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, settings.get(name, ""))
    assert system_language() == code
