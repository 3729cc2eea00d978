export const sections = {
  settings: "General",
  agents: "Agents",
  models: "Models",
  sandbox: "Sandbox",
  limits: "Limits",
  machines: "Machines",
  notifications: "Notifications",
  config: "config.yaml",
};

export type Section = keyof typeof sections;

export const isSection = (page: string): page is Section => Object.hasOwn(sections, page);
