let root = process.cwd();

// Cline fails a plugin's hook that takes three seconds.
const tell = (event, { snapshot }, fields) => ask(event, root, snapshot.conversationId, fields, 2500);
const call = ({ toolCall, input }) => ({ tool_name: toolCall.toolName, tool_input: input });

export default {
  name: "zeref",
  manifest: { capabilities: ["hooks"] },
  setup(_api, { workspaceInfo }) {
    root = workspaceInfo?.rootPath ?? root;
  },
  hooks: {
    async beforeRun(run) {
      const parts = run.snapshot.messages.findLast((message) => message.role === "user")?.content ?? [];
      const prompt = parts.map((part) => part.text?.replace(/<\/?user_input[^>]*>/g, ""));
      const { context } = await tell("prompt", run, { prompt });
      if (context) return { appendContext: context };
    },
    async beforeTool(step) {
      const { deny } = await tell("before", step, call(step));
      if (deny) return { skip: true, reason: deny };
    },
    async afterTool(step) {
      const { context } = await tell(step.result.isError ? "failed" : "after", step, call(step));
      if (context) return { appendContext: context };
    },
  },
};
