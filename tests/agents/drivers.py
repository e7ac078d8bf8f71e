"""The real agents, each with an empty environment, a temporary HOME, and a network that is only loopback."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.agents.model import PORTS, tools_of
from tests.support.site import PATIENCE, eventually
from tests.support.tools import from_system, installed, start, unshare

URL = f"http://127.0.0.1:{PORTS[0]}"


class Agent:
    name: str

    def __init__(self, site, label=""):
        self.site, self.folder = site, site.base / f"model-{self.name}{label}"
        self.program = installed(f"agents/node_modules/.bin/{self.name}")
        node = installed("code-server/bin/node")  # Qwen Code needs version 22
        tools = [os.path.dirname(program) for program in (node, from_system("ip"))]
        # Neither our program nor AGENT_MODES_HOME is here, so the agent has only what `install` gave it.
        self.environment = {"HOME": str(site.home), "PATH": os.pathsep.join([*tools, "/usr/bin", "/bin"])}
        self.configure()

    def add_settings(self, path, **settings):
        file = self.site.home / path
        file.write_text(json.dumps(json.loads(file.read_text()) | settings))

    def isolated(self, *arguments):
        model = [sys.executable, Path(__file__).with_name("model.py"), self.folder]
        return [str(word) for word in (*unshare("-rn"), *model, self.program, *arguments)]

    def script(self, *steps):
        self.site.write(self.folder / "script.json", json.dumps(steps))
        self.site.write(self.folder / "requests.jsonl", "")

    def script_helper(self, *steps):
        self.site.write(self.folder / "helper.json", json.dumps(steps))

    def start(self, *steps, flags=(), **options):
        self.script(*steps)
        self.log = self.folder / "output"
        output = self.site.enter_context(self.log.open("w"))
        command = self.isolated(*self.arguments, *flags)
        return start(
            self.site, command, env=self.environment, stdout=output, stderr=subprocess.STDOUT, **options
        )

    def finish(self, process):
        """Returns all that the model was told."""
        assert process.wait(PATIENCE * 4) == 0, self.log.read_text()
        return json.dumps(self.requests()[-1])

    def told_after(self, steps):
        """Wait until the agent has taken that many steps, and return all that the model was then told."""

        def request():
            *whole, _ = (self.folder / "requests.jsonl").read_text().split("\n")
            return next((line for line in whole if f"step_{steps}_" in line), None)

        return eventually(request, self.log.read_text, patience=4)

    def run(self, *steps, **options):
        return self.finish(self.start(*steps, **options))

    def requests(self):
        lines = (self.folder / "requests.jsonl").read_text().splitlines()
        return [request for request in map(json.loads, lines) if tools_of(request)]


class Codex(Agent):
    name = "codex"
    model = 'model = "gpt-5.5"'
    # The flag stands in for the user's trust in the hook, which only Codex's own screen can give.
    arguments = ("exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", "Go")

    def configure(self):
        self.site.write(
            self.site.home / ".codex/config.toml",
            f"""{self.model}
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", metrics_exporter = "none" }}
features = {{ plugins = false, apps = false }}
model_providers.scripted = {{ name = "Scripted", base_url = "{URL}/v1", wire_api = "responses" }}
projects."{self.site.root}".trust_level = "trusted"
notice.model_migrations = {{ "gpt-5.5" = "gpt-6-sol" }}
""",
        )

    def own_rule(self, program, action):
        """Have the agent itself "deny" a program, or "ask" before it."""
        decision = {"deny": "forbidden", "ask": "prompt"}[action]
        rule = f'prefix_rule(pattern=["{program}"], decision="{decision}")'
        self.site.write(self.site.home / ".codex/rules/default.rules", rule)

    def read(self, path):
        return self.shell(f"sed -n 1,80p {path}")

    def write(self, path, text):
        return {
            "name": "apply_patch",
            "input": f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n",
        }

    def shell(self, command):
        return {"name": "exec_command", "input": {"cmd": command}}

    def ours(self, tool, **arguments):
        return {"name": tool, "namespace": "mcp__agent_modes", "input": arguments}

    def advertised(self):
        return [tool.get("name", tool["type"]) for tool in self.requests()[0]["tools"]]


class CodexInCodeMode(Codex):
    """Codex with its default model, which calls most tools from a script."""

    model = ""

    def from_script(self, tool, input):
        script = (
            f"try {{ text(await tools.{tool}({json.dumps(input)})) }} catch (error) {{ text(String(error)) }}"
        )
        return {"name": "exec", "namespace": "functions", "input": script}

    def write(self, path, text):
        return self.from_script("apply_patch", super().write(path, text)["input"])

    def shell(self, command):
        return self.from_script("exec_command", {"cmd": command})

    def ours(self, tool, **arguments):
        return self.from_script(f"mcp__agent_modes__{tool}", arguments)

    def advertised(self):
        names = []
        for namespace in tools_of(self.requests()[0]):
            for tool in namespace["tools"]:
                names.append(namespace["name"].removeprefix("functions") + tool["name"])
                names += re.findall(r"^### `(\w+)`", tool["description"], re.MULTILINE)
        return names


class Gemini(Agent):
    name = "gemini"
    arguments = ("-p", "Go", "--approval-mode", "yolo")

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
            "experimental": {"worktrees": True},
        }
        self.site.write(self.site.home / ".gemini/settings.json", json.dumps(settings, indent=2))
        self.site.write(
            self.site.home / ".gemini/trustedFolders.json", json.dumps({str(self.site.base): "TRUST_FOLDER"})
        )
        self.environment |= {"GEMINI_API_KEY": "scripted", "GOOGLE_GEMINI_BASE_URL": URL}

    def own_rule(self, program, action):
        decision = {"deny": "deny", "ask": "ask_user"}[action]
        rule = f'toolName = "run_shell_command"\ncommandPrefix = "{program}"\ndecision = "{decision}"\npriority = 999'
        self.site.write(self.site.home / ".gemini/policies/own.toml", f"[[rule]]\n{rule}")

    def read(self, path):
        return {"name": "read_file", "input": {"file_path": path}}

    def write(self, path, text):
        return {"name": "write_file", "input": {"file_path": path, "content": f"{text}\n"}}

    def shell(self, command):
        return {"name": "run_shell_command", "input": {"command": command}}

    def ours(self, tool, **arguments):
        return {"name": f"mcp_agent-modes_{tool}", "input": arguments}

    def advertised(self):
        return [each["name"] for tool in self.requests()[0]["tools"] for each in tool["functionDeclarations"]]


class Opencode(Agent):
    name = "opencode"
    arguments = ("run", "Go")

    def configure(self, url=URL, **more):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1"},
            "models": {"one": {}, "two": {}},
        }
        settings = {
            "provider": {"scripted": provider},
            "model": "scripted/one",
            "autoupdate": False,
            "share": "disabled",
        }
        self.site.write(
            self.site.home / f".config/{self.name}/{self.name}.json", json.dumps(settings | more, indent=2)
        )
        switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        self.environment |= {f"{self.name.upper()}_DISABLE_{name}": "1" for name in switches} | {
            "npm_config_offline": "true"
        }

    def own_rule(self, program, action):
        self.add_settings(
            f".config/{self.name}/{self.name}.json", permission={"bash": {f"{program} *": action}}
        )

    def read(self, path):
        return {"name": "read", "input": {"filePath": path}}

    def write(self, path, text):
        return {"name": "write", "input": {"filePath": path, "content": f"{text}\n"}}

    def shell(self, command):
        return {"name": "bash", "input": {"command": command, "description": "A step"}}

    def ours(self, tool, **arguments):
        return {"name": f"agent-modes_{tool}", "input": arguments}

    def advertised(self):
        return [tool["function"]["name"] for tool in self.requests()[0]["tools"]]


class Kilo(Opencode):
    name = "kilo"
    arguments = ("run", "--auto", "Go")

    def configure(self, **more):
        super().configure(**more)
        self.environment["KILO_TELEMETRY_LEVEL"] = "off"


class Qwen(Gemini):
    name = "qwen"
    arguments = ("-p", "Go", "--approval-mode", "yolo")

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.site.write(self.site.home / ".qwen/settings.json", json.dumps(settings, indent=2))
        self.environment |= {
            "OPENAI_API_KEY": "scripted",
            "OPENAI_BASE_URL": f"{URL}/v1",
            "OPENAI_MODEL": "one",
        }

    def read(self, path):
        return super().read(str(self.site.root / path))

    def write(self, path, text):
        return super().write(str(self.site.root / path), text)

    def ours(self, tool, **arguments):
        return {"name": f"mcp__agent-modes__{tool}", "input": arguments}

    advertised = Opencode.advertised
