import { AgentsPage } from "../agents/AgentsPage";
import { NotificationsPage } from "../attention/NotificationsPage";
import { MachinesPage } from "../machines/MachinesPage";
import { ModelsPage } from "../models/ModelsPage";
import { FilePage } from "./FilePage";
import { GeneralPage } from "./GeneralPage";
import { LimitsPage } from "./LimitsPage";
import { Programs } from "./Programs";
import { SandboxPage } from "./SandboxPage";
import { SectionLinks } from "./SectionLinks";
import type { Section } from "./sections";

interface Props {
  section: Section;
  /** A saved hub's name for the machines, and else a machine's id. */
  id?: string;
  firstRun?: boolean;
}

export function SettingsPage({ section, id, firstRun }: Props) {
  const pages = {
    settings: <GeneralPage machineId={id} />,
    agents: <AgentsPage machineId={id} firstRun={firstRun} more={<Programs />} />,
    sandbox: <SandboxPage machineId={id} />,
    limits: <LimitsPage machineId={id} />,
    config: <FilePage machineId={id} />,
    models: <ModelsPage machineId={id} />,
    machines: <MachinesPage hubName={id} />,
    notifications: <NotificationsPage />,
  };
  return (
    <div className="flex min-h-0 flex-1 max-lg:flex-col">
      <SectionLinks section={section} id={id} />
      {/* Without room for a column of links, they go between the section's title bar and the rest of it. */}
      <div key={id} className="flex min-w-0 flex-1 flex-col max-lg:contents max-lg:*:[header]:-order-1">
        {pages[section]}
      </div>
    </div>
  );
}
