import type { Access, AgentInfo, Mode } from "../protocol.gen";

export const modes: { id: Mode; name: string; description: string }[] = [
  { id: "ask", name: "Ask", description: "Reads the workspace freely, and asks before anything else." },
  { id: "auto", name: "Auto", description: "Also edits the workspace freely. Commands still ask." },
  {
    id: "sandbox",
    name: "Sandbox",
    description: "Runs and edits freely inside a sandbox. Asks about a new host, or to run something outside.",
  },
  { id: "plan", name: "Plan", description: "Edits nothing until you approve a plan." },
  { id: "yolo", name: "Yolo", description: "Runs and edits anything without asking." },
];

export const modeName = (mode: Mode) => modes.find(({ id }) => id === mode)?.name ?? mode;

/** An agent from config.yaml claims nothing until it has run. If it turns out to have no plan mode, the hub says so. */
export const mayPlan = (agent?: AgentInfo) =>
  Boolean(agent && (agent.capabilities.plan || (!agent.package && !agent.loggedIn)));

/** An agent's modes. Those looser than a profile allows are disabled, and say so. */
export const modesFor = (canPlan: boolean, access: Access) =>
  modes
    .filter(({ id }) => canPlan || id !== "plan")
    .map((mode) =>
      access.modes.includes(mode.id)
        ? { ...mode, disabled: false }
        : {
            ...mode,
            disabled: true,
            description: access.limits ? "The profile does not allow it." : "The profile’s limits are not known.",
          },
    );
