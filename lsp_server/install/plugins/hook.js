// Written by `agent-modes install NAME`. It puts each tool call to the agent-modes hook.
import { execFile } from "node:child_process";

const { hookCommand, serverCommand, isShared, advice, timeoutSeconds, startup, reportedTools } = "SETTINGS";

/** Runs the hook on one event. `caller` says who it is about: `cwd`, `session_id`, and a subagent's `agent_id`. */
function hook(caller, event, fields = {}, seconds = timeoutSeconds) {
  return new Promise((resolve, reject) => {
    const [program, ...args] = hookCommand;
    const child = execFile(program, args, { timeout: seconds * 1000 }, (error, output) => {
      if (error && !(isShared && error.code === "ENOENT")) {
        reject(new Error(`${advice} ${error.message}`));
      } else {
        resolve(output || "{}");
      }
    });
    child.stdin?.on("error", () => {}); // the hook has ended early, which is reported above
    child.stdin?.end(JSON.stringify({ hook_event_name: event, ...caller, ...fields }));
  }).then(JSON.parse);
}

/** Reports an event that no failure should stop. Returns what the model is to be told, if anything. */
async function report(caller, event, fields, seconds) {
  const reply = await hook(caller, event, fields, seconds).catch(() => ({}));
  return reply.hookSpecificOutput?.additionalContext;
}

const notes = new Map(); // for the model, by each call's id. They follow its result

/** Throws the reason if a call may not be made. Otherwise returns its new `tool_input` or its `wrapper`, if any. */
async function check(caller, call, seconds) {
  const reply = await hook(caller, "PreToolUse", call, seconds);
  if (reply.decision === "deny") {
    throw new Error(reply.reason);
  }
  if (reply.hookSpecificOutput?.additionalContext) {
    notes.set(call.tool_use_id, reply.hookSpecificOutput.additionalContext);
  }
  return reply.hookSpecificOutput ?? {};
}

/** Returns what the model is to be told along with the result, if anything. */
async function reportResult(caller, { tool_name, tool_use_id }, { hasFailed, wasRefused, exitCode }, seconds) {
  const told = [notes.get(tool_use_id)];
  notes.delete(tool_use_id);
  if (new RegExp(reportedTools).test(tool_name)) {
    const event = hasFailed ? "PostToolUseFailure" : "PostToolUse";
    const failure_type = wasRefused ? "permission_denied" : undefined;
    told.push(await report(caller, event, { tool_name, tool_use_id, failure_type, exit_code: exitCode }, seconds));
  }
  return told.filter(Boolean).join("\n\n");
}
