export const sections = {
  settings: "General",
  agents: "Agents",
  models: "Models",
  machines: "Machines",
  notifications: "Notifications",
};

export type Section = keyof typeof sections;

export const isSection = (page: string): page is Section => Object.hasOwn(sections, page);
