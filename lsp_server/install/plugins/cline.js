const SECONDS = 2.2; // after 3, Cline gives up on a plugin and runs the tool

let main;
const skipped = new Set();

const callerOf = ({ agentId, parentAgentId }) => ({ ...main, ...(parentAgentId && { agent_id: agentId }) });
const stringsIn = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn));
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Cline takes a list of commands or just one, and each as a line or as a program with its arguments. */
function commandsIn(input) {
  const listed = input?.commands ?? (input?.args ? input : (input?.command ?? input?.cmd ?? input));
  return [listed].flat().map((each) => (each?.args ? [each.command, ...each.args].map(quoted).join(" ") : (each?.command ?? each)));
}

/** Returns the calls to check. Commands run side by side, so each is one. */
function callsOf({ toolName, toolCallId }, input) {
  const call = { tool_name: toolName, tool_use_id: toolCallId, subagent_type: toolName.match(/^subagent_(.+)/)?.[1] };
  if (toolName === "run_commands") {
    return commandsIn(input).map((command, at) => ({ ...call, tool_use_id: `${toolCallId} ${at}`, tool_input: { command } }));
  }
  return [{ ...call, tool_input: toolName === "read_files" ? { paths: stringsIn(input) } : input }];
}

function resultOf({ error, success }) {
  const code = error?.match?.(/exited with code (\d+)/)?.[1];
  return { hasFailed: success === false, exitCode: success ? 0 : code };
}

const hooks = {
  async beforeRun({ snapshot }) {
    const caller = callerOf(snapshot);
    const said = snapshot.messages.findLast((message) => message.role === "user")?.content;
    const prompt = said?.find((part) => part.type === "text")?.text.replace(/<\/?user_input[^>]*>/g, "");
    return { appendContext: await report(caller, "UserPromptSubmit", { prompt }, SECONDS) };
  },
  async beforeTool({ snapshot, toolCall, input }) {
    try {
      const calls = callsOf(toolCall, input);
      const replies = await Promise.all(calls.map((call) => check(callerOf(snapshot), call, SECONDS)));
      const inputs = replies.map((reply) => reply.tool_input);
      if (inputs.some(Boolean)) {
        return { input: { commands: calls.map((call, at) => (inputs[at] ?? call.tool_input).command) } };
      }
    } catch (error) {
      skipped.add(toolCall.toolCallId);
      return { skip: true, reason: error.message }; // `stop` would end the task
    }
  },
  async afterTool({ snapshot, toolCall, input, result }) {
    if (skipped.delete(toolCall.toolCallId)) {
      return { result: { ...result, isError: false } }; // three errors in a row would end the task
    }
    const outputs = [result.output].flat();
    const reports = callsOf(toolCall, input).map((call, at) => {
      const own = result.isError ? { success: false } : (outputs[at] ?? {});
      return reportResult(callerOf(snapshot), call, resultOf(own), SECONDS);
    });
    return { appendContext: (await Promise.all(reports)).filter(Boolean).join("\n\n") };
  },
  async afterRun({ snapshot }) {
    await report(callerOf(snapshot), snapshot.parentAgentId ? "SubagentStop" : "Stop", {}, SECONDS);
  },
};

function setup(api, context) {
  main = { cwd: context.cwd, session_id: context.session?.sessionId };
  if (isShared) {
    const [command, ...args] = serverCommand;
    api.registerMcpServer({ name: "agent-modes", transport: { type: "stdio", command, args } });
  }
  if (main.session_id) {
    context.onDispose?.(() => report(main, "SessionEnd", {}, SECONDS));
  }
}

export default { name: "agent-modes", manifest: { capabilities: ["hooks", "mcp"] }, setup, hooks };
