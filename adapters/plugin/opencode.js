export const Zeref = async ({ directory }) => ({
  "chat.message": async ({ sessionID }, { message, parts }) => {
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
    const { context } = await ask("prompt", directory, sessionID, { prompt: typed.map((part) => part.text) });
    if (context && parts.length) {
      // Parts are ordered by id, so this one comes last.
      const id = `${parts.at(-1).id}z`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    }
  },
  "tool.execute.before": async ({ tool, sessionID }, { args }) => {
    const { deny } = await ask("before", directory, sessionID, { tool_name: tool, tool_input: args });
    if (deny) throw new Error(deny);
  },
  "tool.execute.after": async ({ tool, sessionID, args }, result) => {
    if (typeof result?.output !== "string") return;
    const event = result.metadata?.exit ? "failed" : "after";
    const error = result.output.slice(0, 1000);
    const { context } = await ask(event, directory, sessionID, { tool_name: tool, tool_input: args, error });
    if (context) result.output += `\n\n${context}`;
  },
  event: async ({ event }) => {
    if (event.type === "session.compacted") await ask("compact", directory, event.properties.sessionID);
  },
});
