let root = process.cwd();

const tell = (event, { snapshot }, fields) => ask(event, root, snapshot.conversationId ?? snapshot.agentId, fields);
const call = ({ toolCall, input }) => ({ tool_name: toolCall.toolName, tool_input: input });

export default {
  name: "zeref",
  manifest: { capabilities: ["hooks"] },
  setup(_api, { workspaceInfo }) {
    root = workspaceInfo?.rootPath ?? root;
  },
  hooks: {
    async beforeRun(run) {
      const prompt = run.snapshot.messages.findLast((message) => message.role === "user")?.content;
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
