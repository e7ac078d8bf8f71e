import { fileURLToPath } from "node:url";

const callerOf = (context) => ({ cwd: context.cwd, session_id: context.sessionManager.getSessionId() });
const callOf = (event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId });

export default function (pi) {
  const [command, ...args] = serverCommand;
  pi.registerMcpServer?.("agent-modes", { command, args, exposure: "direct", timeout: timeoutSeconds });

  pi.on("before_agent_start", async ({ prompt, systemPrompt }, context) => {
    await report(callerOf(context), "UserPromptSubmit", { prompt });
    const briefing = await report(callerOf(context), "SessionStart");
    return briefing && { systemPrompt: `${systemPrompt}\n\n${briefing}` };
  });
  pi.on("tool_call", async (event, context) => {
    try {
      // Pi's own tools take a URL for a path.
      const { path } = event.input;
      const tool_input = /^file:\/\//.test(path) ? { ...event.input, path: fileURLToPath(path) } : event.input;
      const reply = await check(callerOf(context), { ...callOf(event), tool_input });
      Object.assign(event.input, reply.tool_input);
    } catch (error) {
      return { block: true, reason: error.message };
    }
  });
  pi.on("tool_result", async (event, context) => {
    const result = { hasFailed: event.isError, exitCode: event.structuredContent?.exit_code };
    const text = await reportResult(callerOf(context), callOf(event), result);
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });
  pi.on("agent_settled", (event, context) => report(callerOf(context), "Stop"));
  pi.on("session_shutdown", ({ reason }, context) => reason !== "reload" && report(callerOf(context), "SessionEnd"));
}
