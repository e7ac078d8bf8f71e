"""`docs/tutorial.md`, from top to bottom, with real agents against a scripted model."""

import re
import subprocess

import pytest

from tests.agents.drivers import Codex, Opencode
from tests.support.site import COMMAND, PATIENCE, PROJECT, eventually

pytestmark = pytest.mark.posix

PAGE = (PROJECT / "docs/tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"^```(\w+)\n(.*?)^```|^> ([^\n]+)", PAGE, re.DOTALL | re.MULTILINE)

FIX = "def split(cents, people):\n+    return [(cents + at) // people for at in range(people)]"
TEST = """import unittest
from bills import split

class Test(unittest.TestCase):
    def test_no_cent_is_lost(self):
        self.assertEqual(sum(split(1000, 3)), 1000)"""


def comparable(text):
    """Drop what differs between runs: ids, which have eight characters, and times, numbers and padding."""
    text = re.sub(r"\b[a-zA-Z0-9]{8}\b(?<!opencode)|\d+ \w+ ago|just now|\d+", "#", text)
    return sorted(" ".join(line.split()) for line in text.strip().splitlines())


class Reader:
    def __init__(self, site):
        site.root = site.home / "bills"
        site.write(site.home / ".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        self.site, self.codex, self.opencode = site, Codex(site), Opencode(site)
        self.prompts = iter([self.plan, self.write_tests, self.reset])
        self.planning = None

    def run(self, command):
        site = self.site
        if "exec --mode" in command:  # the next prompt starts it
            self.codex.finish(self.planning)
            self.starter = command.split()[1:-1]
            return ""
        if "--warning" in command:
            command = re.sub(r"\d+", str(site.json("changes")["warnings"][0]["id"]), command)
        folder = site.root if site.root.exists() else site.home
        options = {"cwd": folder, "env": site.environment, "timeout": PATIENCE, "text": True, "check": True}
        said = subprocess.run(
            ["bash", "-ec", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
        )
        return said.stdout.replace(str(site.home), "~")

    def add_to_modes(self, text):
        modes, heading = self.site.root / ".roomodes", text.partition("\n")[0]
        modes.write_text(modes.read_text().replace(f"{heading}\n", text))

    def tell(self, agent, prompt):
        agent.arguments = [*type(agent).arguments[:-1], prompt]

    def plan(self, prompt):
        codex = self.codex
        self.tell(codex, prompt)
        fix, request = (
            codex.write("bills.py", FIX),
            codex.ours("switch_mode", mode="agent", reason="The plan is ready"),
        )
        self.planning = codex.start(codex.write("PLAN.md", "Spread the rest."), fix, request, fix)
        eventually(lambda: self.site.json("approvals")["approvals"], codex.log.read_text, patience=4)

    def write_tests(self, prompt):
        agent = self.opencode
        self.tell(agent, prompt)
        agent.program, agent.arguments = COMMAND, [*self.starter, agent.program, *agent.arguments]
        agent.environment["AGENT_MODES_HOME"] = str(self.site.state)
        steps = agent.write("tests/test_cents.py", TEST), agent.shell("python3 -m unittest discover tests")
        assert "Ran 2 tests" in agent.run(*steps, agent.write("bills.py", "tidy"))

    def reset(self, prompt):
        self.tell(self.codex, prompt)
        assert "Do not revert it yourself" in self.codex.run(self.codex.shell("python3 reset.py"))


def test_each_command_prints_what_the_page_shows(site):
    reader, differences = Reader(site), []
    for language, block, prompt in STEPS:
        if prompt:
            next(reader.prompts)(prompt)
        elif language == "sh":
            reader.run(block)
        elif language == "yaml":
            reader.add_to_modes(block)
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            if comparable(said := reader.run(command)) != comparable(shown):
                differences.append(f"$ {command}\n{said}")
    assert not differences, "".join(differences)
    assert next(reader.prompts, None) is None
