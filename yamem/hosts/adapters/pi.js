// pi has extensions instead of hooks. This one only relays its events to `yamem hook pi`.
// `yamem install pi` rewrites this file.
import { execFile } from "node:child_process"

// True in the copy that serves all projects, which is silent where a project has its own.
const FOR_USER = false

// Where yamem is missing or fails, the answer is empty and pi goes on.
const hook = (event, ctx, payload) =>
  new Promise((resolve) => {
    const child = execFile("yamem", ["hook", "pi", event, ...(FOR_USER ? ["--user"] : [])], { timeout: 10000 }, (_, out) => {
      try {
        resolve(JSON.parse(out))
      } catch {
        resolve({})
      }
    })
    child.stdin?.on("error", () => {})
    const headless = ctx.mode === "print" || ctx.mode === "json"
    child.stdin?.end(JSON.stringify({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, headless, ...payload }))
  })

const textOf = (parts) => parts.filter((part) => part.type === "text").map((part) => part.text).join("\n")
const message = (content) => ({ customType: "yamem", content, display: false })

export default (pi) => {
  // The digest stays the same from turn to turn, because a change would spoil the model's cache.
  let digest, answer, reminded
  let notes = []

  pi.on("session_start", async (_, ctx) => void (digest = await hook("start", ctx, { source: "startup" })))
  pi.on("session_compact", async (_, ctx) => void (digest = await hook("start", ctx, { source: "compact" })))
  // This event has the words as they were typed, before a skill or a template is put in their place.
  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    const scripted = source === "extension" || ctx.mode === "print" || ctx.mode === "json"
    const { context } = await hook("prompt", ctx, { prompt: text, scripted })
    if (context && streamingBehavior) pi.sendMessage(message(context), { deliverAs: streamingBehavior })
    else if (context) notes.push(context)
  })
  pi.on("before_agent_start", ({ systemPrompt }) => ({
    ...(digest?.context && { systemPrompt: `${systemPrompt}\n\n${digest.context}` }),
    ...(notes.length && { message: message(notes.splice(0).join("\n")) }),
  }))
  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const { refusal } = await hook("tool", ctx, { tool_name: toolName, tool_input: input })
    if (refusal) return { block: true, reason: refusal }
  })
  pi.on("tool_result", async ({ toolName, input, content, structuredContent, isError }, ctx) => {
    const call = { hook_event_name: "AfterTool", tool_name: toolName, tool_input: input }
    const { context } = await hook("tool", ctx, { ...call, output: textOf(content), exit_code: Number(isError) })
    if (context) return { content: [...content, { type: "text", text: context }], structuredContent }
  })
  pi.on("agent_end", ({ messages }) => {
    answer = textOf(messages.findLast((one) => one.role === "assistant")?.content ?? [])
  })
  pi.on("agent_before_settle", async (_, ctx) => {
    const { context } = await hook("stop", ctx, { last_assistant_message: answer, stop_hook_active: reminded })
    reminded = Boolean(context)
    if (context) return { entries: [{ type: "custom_message", ...message(context) }], continue: true }
  })
}
