import { Plus } from "lucide-react";
import { useState } from "react";
import { useHub, useMachine, useReachable } from "../hub/context";
import { addressOf } from "../hub/hub";
import { allPages } from "../hub/pages";
import { useRead } from "../hub/useCall";
import { useCanTeach } from "../profiles/useProfiles";
import type { ConfigureMemoryParams } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Choice } from "../ui/Form";
import { Blank, Loading, Part } from "../ui/Part";
import { complain } from "../ui/toasts";
import { AddMemory } from "./AddMemory";
import { MemoryList } from "./MemoryList";
import { Off, useCanSwitch } from "./Off";

export function MemoryTab() {
  const hub = useHub();
  const at = useMachine();
  const machine = addressOf(at);
  const canAdd = [useCanTeach(), useReachable()].every(Boolean);
  const canSwitch = useCanSwitch();
  const [adding, setAdding] = useState(false);
  const loaded = useRead("memory/list", ["with status", machine], () =>
    Promise.all([
      hub.call("memory/status", { machine }),
      allPages((cursor) => hub.call("memory/list", { machine, inactive: true, cursor })),
    ]),
  );
  if (!loaded.value) return <Loading of={loaded} />;
  const [{ enabled, autoSummary }, pages] = loaded.value;
  const memories = pages.flatMap((page) => page.memories);
  const configure = (change: ConfigureMemoryParams) =>
    hub.call("memory/configure", { ...change, machine }).catch(complain);
  const list = memories.length > 0 && <MemoryList memories={memories} />;

  if (!enabled) {
    return (
      <>
        <Off />
        <Loading of={loaded} />
        {list && (
          <Part title="Kept meanwhile" about="No agent is given these while memory is off.">
            {list}
          </Part>
        )}
      </>
    );
  }
  return (
    <Part
      title="Memory"
      about={`Each turn on ${at?.name} gets the core memories, and the 6 soft ones closest to its prompt.`}
      action={
        <div className="flex gap-1 empty:hidden max-md:flex-row-reverse">
          {canSwitch && (
            <Button look="quiet" onClick={() => configure({ enabled: false })}>
              Turn off
            </Button>
          )}
          {canAdd && (
            <Button look="main" onClick={() => setAdding(true)}>
              <Plus /> Add a memory
            </Button>
          )}
        </div>
      }
    >
      {canSwitch ? (
        <Choice
          label="Summarise after each turn"
          checked={autoSummary}
          onChange={(autoSummary) => configure({ autoSummary })}
        >
          Draws soft memories from what you say, never from replies or tool output. It takes one more model request a
          turn.
        </Choice>
      ) : (
        autoSummary && <p className="text-dim">Soft memories are drawn from what operators say, after each turn.</p>
      )}
      <Loading of={loaded} />
      {list || (
        <Blank>
          {`Nothing is remembered yet.${canAdd ? " Add a memory, or choose “Remember from this session” in a session’s menu." : ""}`}
        </Blank>
      )}
      {adding && <AddMemory onClose={() => setAdding(false)} />}
    </Part>
  );
}
