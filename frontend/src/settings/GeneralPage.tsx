import { MachinePage } from "../machines/MachinePage";
import { Elsewhere } from "./Elsewhere";

export function GeneralPage({ machineId }: { machineId?: string }) {
  return (
    <MachinePage title="General" route={{ page: "settings", id: machineId }}>
      {({ machine }) => (
        <div key={machine.id} className="overflow-y-auto">
          <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
            <Elsewhere machineId={machineId} />
          </div>
        </div>
      )}
    </MachinePage>
  );
}
