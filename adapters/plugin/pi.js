export default function (pi) {
  const tell = (event, session, fields) => ask(event, session.cwd, session.sessionManager.getSessionId(), fields);

  pi.on("before_agent_start", async ({ prompt }, session) => {
    const { context } = await tell("prompt", session, { prompt });
    if (context) return { message: { customType: "zeref", content: context, display: false } };
  });
  pi.on("tool_call", async ({ toolName, input }, session) => {
    const { deny } = await tell("before", session, { tool_name: toolName, tool_input: input });
    if (deny) return { block: true, reason: deny };
  });
  pi.on("tool_result", async ({ toolName, input, content, structuredContent, isError }, session) => {
    const call = { tool_name: toolName, tool_input: input, error: isError ? content : "" };
    const { context } = await tell(isError ? "failed" : "after", session, call);
    if (context) return { content: [...content, { type: "text", text: context }], structuredContent };
  });
  pi.on("session_compact", async (_event, session) => {
    await tell("compact", session);
  });
}
