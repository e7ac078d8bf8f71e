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
    installed_in = "agents"

    def __init__(self, site, label=""):
        self.site, self.folder = site, site.base / f"model-{self.name}{label}"
        self.program = installed(f"{self.installed_in}/node_modules/.bin/{self.name}")
        node = installed("code-server/bin/node")  # Qwen Code needs version 22
        tools = [os.path.dirname(program) for program in (node, from_system("ip"))]
        # Neither our program nor AGENT_MODES_HOME is here, so the agent has only what `install` gave it.
        self.environment = {"HOME": str(site.home), "PATH": os.pathsep.join([*tools, "/usr/bin", "/bin"])}
        self.configure()

    def add_settings(self, path, **settings):
        file = self.site.home / path
        file.write_text(json.dumps(json.loads(file.read_text()) | settings))

    def isolated(self, *arguments, program=None):
        model = [sys.executable, Path(__file__).with_name("model.py"), self.folder]
        # With processes of its own, any server that it leaves behind ends with it.
        namespaces = [*unshare("-rn"), "--pid", "--fork", "--kill-child", "--mount-proc"]
        return [str(word) for word in (*namespaces, *model, program or self.program, *arguments)]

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

    def run_script(self, script):
        """Run a shell script in which the agent is on PATH, such as one that starts it several times."""
        environment = self.environment | {"PATH": f"{self.program.parent}:{self.environment['PATH']}"}
        command = self.isolated("-c", script, program="sh")
        output = self.site.enter_context((self.folder / "output").open("w"))
        start(self.site, command, env=environment, stdout=output, stderr=output).wait(PATIENCE * 8)
        return (self.folder / "output").read_text()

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
    arguments = ("exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", "Go on")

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
        decision = {"deny": "forbidden", "ask": "prompt", "allow": "allow"}[action]
        rule = f'prefix_rule(pattern=["{program}"], decision="{decision}")'
        self.site.write(self.site.home / ".codex/rules/default.rules", rule)

    def allow_only(self, program):
        """Have the agent itself let one program write, and no other."""
        self.own_rule(program, "allow")  # which takes it out of the sandbox
        self.arguments = [word.replace("workspace-write", "read-only") for word in self.arguments]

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

    def define_subagent(self, type):
        text = f'name = "{type}"\ndescription = "Helps"\ndeveloper_instructions = "Help."\n'
        self.site.write(self.site.home / f".codex/agents/{type}.toml", text)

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

    def delegate(self, type):
        task = {"task_name": "helper", "message": "SUBTASK", "fork_turns": "none", "agent_type": type}
        return [
            {"name": "spawn_agent", "namespace": "collaboration", "input": task},
            {"name": "wait_agent", "namespace": "collaboration", "input": {"timeout_ms": 60_000}},
        ]

    def advertised(self):
        names = []
        for namespace in tools_of(self.requests()[0]):
            for tool in namespace["tools"]:
                names.append(namespace["name"].removeprefix("functions") + tool["name"])
                names += re.findall(r"^### `(\w+)`", tool["description"], re.MULTILINE)
        return names


class Gemini(Agent):
    name = "gemini"
    arguments = ("-p", "Go on", "--approval-mode", "yolo")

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
        decision = {"deny": "deny", "ask": "ask_user", "allow": "allow"}[action]
        rule = f'toolName = "run_shell_command"\ncommandPrefix = "{program}"\ndecision = "{decision}"\npriority = 999'
        self.site.write(self.site.home / ".gemini/policies/own.toml", f"[[rule]]\n{rule}")

    def allow_only(self, program):
        self.own_rule(program, "allow")
        self.arguments = self.arguments[:2]

    def read(self, path):
        return {"name": "read_file", "input": {"file_path": path}}

    def write(self, path, text):
        return {"name": "write_file", "input": {"file_path": path, "content": f"{text}\n"}}

    def shell(self, command):
        return {"name": "run_shell_command", "input": {"command": command}}

    def ours(self, tool, **arguments):
        return {"name": f"mcp_agent-modes_{tool}", "input": arguments}

    def define_subagent(self, type):
        text = f"---\nname: {type}\ndescription: Helps with the work\n---\nHelp with the work.\n"
        self.site.write(self.site.home / f".{self.name}/agents/{type}.md", text)

    def delegate(self, type):
        return [{"name": "invoke_agent", "input": {"agent_name": type, "prompt": "SUBTASK"}}]

    def advertised(self):
        return [each["name"] for tool in self.requests()[0]["tools"] for each in tool["functionDeclarations"]]


class Opencode(Agent):
    name = "opencode"
    arguments = ("run", "Go on")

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

    def allow_only(self, program):
        rules = {"*": "deny", f"{program} *": "allow"}
        self.add_settings(f".config/{self.name}/{self.name}.json", permission={"bash": rules})

    def read(self, path):
        return {"name": "read", "input": {"filePath": path}}

    def write(self, path, text):
        return {"name": "write", "input": {"filePath": path, "content": f"{text}\n"}}

    def shell(self, command):
        return {"name": "bash", "input": {"command": command, "description": "A step"}}

    def ours(self, tool, **arguments):
        return {"name": f"agent-modes_{tool}", "input": arguments}

    def define_subagent(self, type):
        text = "---\ndescription: Helps\nmode: subagent\n---\nHelp.\n"
        self.site.write(self.site.home / f".config/{self.name}/agents/{type}.md", text)

    def delegate(self, type):
        return [
            {"name": "task", "input": {"subagent_type": type, "description": "Help", "prompt": "SUBTASK"}}
        ]

    def advertised(self):
        return [tool["function"]["name"] for tool in self.requests()[0]["tools"]]


class Opencode2(Opencode):
    installed_in = "opencode2"

    def read(self, path):
        return {"name": "read", "input": {"path": path}}

    def write(self, path, text):
        return {"name": "write", "input": {"path": path, "content": f"{text}\n"}}

    def shell(self, command):
        return {"name": "shell", "input": {"command": command}}

    def ours(self, tool, **arguments):
        code = f'return await tools["agent-modes"].{tool}({json.dumps(arguments)})'
        return {"name": "execute", "input": {"code": code}}

    def delegate(self, type):
        return [{"name": "subagent", "input": {"agent": type, "description": "Help", "prompt": "SUBTASK"}}]


class Kilo(Opencode):
    name = "kilo"
    arguments = ("run", "--auto", "Go on")

    def configure(self, **more):
        super().configure(**more)
        self.environment["KILO_TELEMETRY_LEVEL"] = "off"


class Qwen(Gemini):
    name = "qwen"
    arguments = ("-p", "Go on", "--approval-mode", "yolo")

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

    def delegate(self, type):
        task = {"subagent_type": type, "description": "Help", "prompt": "SUBTASK", "run_in_background": False}
        return [{"name": "agent", "input": task}]

    advertised = Opencode.advertised


class Pi(Agent):
    name = "pi"
    arguments = ("--provider", "scripted", "--model", "one", "--print", "Go on")

    def configure(self):
        provider = {
            "baseUrl": f"{URL}/v1",
            "api": "openai-completions",
            "apiKey": "x",
            "models": [{"id": "one"}],
        }
        self.site.write(
            self.site.home / ".pi/agent/models.json", json.dumps({"providers": {"scripted": provider}})
        )
        self.environment["PI_OFFLINE"] = "1"

    read = Opencode2.read
    write = Opencode2.write

    def shell(self, command):
        return {"name": "bash", "input": {"command": command}}

    def ours(self, tool, **arguments):
        return {"name": f"mcp__agent_modes__{tool}", "input": arguments}

    advertised = Opencode.advertised


class Cline(Agent):
    name = "cline"
    arguments = ("--act", "Go on")

    def configure(self):
        name = "openai-compatible"
        settings = {"provider": name, "apiKey": "x", "model": "one", "baseUrl": f"{URL}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        providers = {"version": 1, "lastUsedProvider": name, "providers": {name: provider}}
        self.site.write(self.site.home / ".cline/data/settings/providers.json", json.dumps(providers))

    def read(self, path):
        return {"name": "read_files", "input": {"files": [{"path": str(self.site.root / path)}]}}

    def write(self, path, text):
        file = self.site.root / path
        replaced = {"old_text": file.read_text()} if file.exists() else {}
        return {"name": "editor", "input": {"path": str(file), "new_text": f"{text}\n", **replaced}}

    def shell(self, *commands):
        return {"name": "run_commands", "input": {"commands": commands}}

    def ours(self, tool, **arguments):
        return {"name": f"agent-modes__{tool}", "input": arguments}

    def define_subagent(self, type):
        text = f"---\nname: {type}\ndescription: Helps\n---\nHelp.\n"
        self.site.write(self.site.home / f".cline/agents/{type}.yml", text)

    def delegate(self, type):
        return [{"name": f"subagent_{type}", "input": {"prompt": "SUBTASK"}}]

    advertised = Opencode.advertised
