export const tabs = { memory: "Memory", skills: "Skills", plugins: "Plugins", profiles: "Profiles" };

export type Tab = keyof typeof tabs;

export const isTab = (page: string): page is Tab => Object.hasOwn(tabs, page);
