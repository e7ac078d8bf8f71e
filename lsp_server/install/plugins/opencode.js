/** Finds a session's caller. A subagent has a session of its own, and must work under its parent's mode. */
function callers(cwd, lookUp, servers) {
  const known = new Map();
  async function session(id) {
    if (!known.has(id)) {
      known.set(id, await lookUp(id));
    }
    return known.get(id);
  }
  async function rootOf(id) {
    const parent = (await session(id)).parentID;
    return parent ? rootOf(parent) : id;
  }
  return {
    has: (id) => known.has(id),
    roots: () => [...known].filter(([, each]) => !each.parentID).map(([session_id]) => ({ cwd, session_id })),
    async of(id) {
      const own = await session(id);
      return {
        cwd,
        session_id: await rootOf(id),
        ...(own.parentID && { agent_id: id, agent_type: own.agent }),
        mcp_servers: await servers(),
        is_shared_service: process.argv.includes("--service"),
      };
    },
  };
}

/** Returns the variables with which a shell runs a wrapper in place of its command. */
function starting(wrapper) {
  // At a lower level, Bash may take itself for a remote shell, and skip BASH_ENV.
  return { AGENT_MODES_WRAPPER: wrapper, BASH_ENV: `${startup}/.zshenv`, ZDOTDIR: startup, SHLVL: "2" };
}

/** Finds out whether a shell obeys those variables, by trying. */
function startsWrapper(shell) {
  const env = { ...process.env, ...starting("true") };
  const isWorthTrying = startup && process.platform === "linux";
  return isWorthTrying && new Promise((resolve) => execFile(shell, ["-c", "exit 1"], { env }, (error) => resolve(!error)));
}

const reportStop = (caller) => report(caller, caller.agent_id ? "SubagentStop" : "Stop");

/** The plugin of opencode 1 and of Kilo. */
async function server({ client, directory }) {
  let servers = [];
  const lookUp = async (id) => (await client.session.get({ path: { id }, throwOnError: true })).data;
  const sessions = callers(directory, lookUp, () => servers);
  const callOf = (input) => ({ tool_name: input.tool, tool_use_id: input.callID });
  const wrappers = new Map(); // by each call's id
  let stopping;
  let isShellReady;

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
      isShellReady = startsWrapper(config.shell || process.env.SHELL || "bash");
    },
    "chat.message": async ({ sessionID, agent }, { parts }) => {
      const caller = await sessions.of(sessionID);
      const prompt = parts.find((part) => part.type === "text")?.text;
      await report({ ...caller, agent_type: agent }, "UserPromptSubmit", { prompt });
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const briefing = sessionID && (await report(await sessions.of(sessionID), "SessionStart"));
      if (briefing) {
        system.push(briefing);
      }
    },
    "tool.execute.before": async (input, { args }) => {
      const call = { ...callOf(input), tool_input: args, shell_starts_wrapper: await isShellReady };
      const { tool_input, wrapper } = await check(await sessions.of(input.sessionID), call);
      Object.assign(args, tool_input);
      if (wrapper) {
        wrappers.set(input.callID, wrapper);
      }
    },
    "shell.env": async ({ callID }, { env }) => {
      if (wrappers.has(callID)) {
        Object.assign(env, starting(wrappers.get(callID)));
        wrappers.delete(callID);
      }
    },
    "tool.execute.after": async (input, output) => {
      const result = { exitCode: output?.metadata?.exit };
      const text = await reportResult(await sessions.of(input.sessionID), callOf(input), result);
      if (text && output?.content) {
        output.content.push({ type: "text", text }); // of an MCP tool
      } else if (text && output) {
        output.output += `\n\n${text}`;
      }
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "permission.asked") {
        await report(await sessions.of(properties.sessionID), "Notification");
      } else if (type === "session.idle") {
        stopping = sessions.of(properties.sessionID).then(reportStop, () => {});
      }
    },
    dispose: async () => {
      await stopping;
      await Promise.all(sessions.roots().map((caller) => report(caller, "SessionEnd")));
    },
  };
}

/** The plugin of opencode 2. */
async function setup(context) {
  const servers = async () => (await context.mcp.list()).data;
  const names = async () => (await servers()).map((each) => each.name);
  const sessions = callers(context.location.directory, (sessionID) => context.session.get({ sessionID }), names);
  const callOf = (event) => ({ tool_name: event.tool, tool_use_id: event.id });
  const wrappers = new Map(); // by each call's id
  const isShellReady = startsWrapper("bash");
  let stopping;

  async function untilOurServerIsUp() {
    const isStarting = (each) => each.name === "agent-modes" && each.status.status === "pending";
    for (let tries = 0; tries < 300 && (await servers()).some(isStarting); tries++) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  async function followEvents() {
    for await (const { type, data } of context.event.subscribe()) {
      if (!sessions.has(data?.sessionID)) {
        continue; // it is at work in another folder, which has a plugin of its own
      }
      if (type === "permission.asked") {
        await report(await sessions.of(data.sessionID), "Notification");
      } else if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) {
        stopping = sessions.of(data.sessionID).then(reportStop, () => {});
      }
    }
  }

  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    await report(await sessions.of(sessionID), "UserPromptSubmit", { prompt: prompt.text });
    await untilOurServerIsUp();
  });
  await context.session.hook("context", async ({ sessionID, system }) => {
    const text = await report(await sessions.of(sessionID), "SessionStart");
    if (text) {
      system.push({ type: "text", text });
    }
  });
  await context.tool.hook("execute.before", async (event) => {
    const call = { ...callOf(event), tool_input: event.input, shell_starts_wrapper: await isShellReady };
    const { tool_input, wrapper } = await check(await sessions.of(event.sessionID), call);
    event.input = tool_input ?? event.input;
    if (wrapper) {
      wrappers.set(event.id, { command: event.input.command, wrapper });
    }
  });
  await context.shell.hook("create.before", (shell) => {
    const found = [...wrappers.values()].findLast(({ command }) => command === shell.command); // it has no id
    if (found) {
      shell.shell = "bash";
      Object.assign(shell.env, starting(found.wrapper));
    }
  });
  await context.tool.hook("execute.after", async (event) => {
    wrappers.delete(event.id);
    const wasRefused = event.error?.error?._tag?.startsWith("Permission.");
    const result = { hasFailed: event.status === "error", wasRefused, exitCode: event.result?.metadata?.exit };
    const text = await reportResult(await sessions.of(event.sessionID), callOf(event), result);
    if (text && event.result) {
      const parts = [event.result.content ?? JSON.stringify(event.result.output ?? ""), text].flat();
      event.result.content = parts.map((part) => (typeof part === "string" ? { type: "text", text: part } : part));
    } else if (text) {
      event.error.message += `\n\n${text}`;
    }
  });
  followEvents().catch(() => {});

  return async () => {
    await stopping;
    await Promise.all(sessions.roots().map((caller) => report(caller, "SessionEnd")));
  };
}

export default { id: "agent-modes", server, setup };
