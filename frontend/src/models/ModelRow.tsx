import { useState } from "react";
import { useCan, useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import type { ModelInfo } from "../protocol.gen";
import { Button } from "../ui/Button";
import { tokens } from "../ui/format";
import { Problem } from "../ui/Problem";
import { complain } from "../ui/toasts";
import { WindowDialog } from "./WindowDialog";

interface Props {
  model: ModelInfo;
  isDefault: boolean;
  /** Set if config.yaml names the default. */
  defaultIsFixed: boolean;
}

export function ModelRow({ model, isDefault, defaultIsFixed }: Props) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const admin = useCan("admin");
  const [editing, setEditing] = useState(false);
  const { id, name, contextWindow, windowSource, warning } = model;
  const facts = [
    !id.endsWith(name) && name,
    contextWindow && `${tokens(contextWindow)} context`,
    windowSource && !warning && (windowSource === "config" ? "from config.yaml" : "set here"),
  ];
  const makeDefault = () => hub.call("model/setDefault", { machine, model: id }).catch(complain);

  return (
    <li aria-label={id} className="py-1.5 pr-2 pl-4">
      <div className="flex min-h-8 flex-wrap items-center justify-end gap-x-3">
        <div className="min-w-full flex-1 md:min-w-40 items-baseline gap-3 md:flex">
          <code className="block flex-1 wrap-anywhere">{id}</code>
          <span className="text-xs text-dim">{facts.filter(Boolean).join(" · ")}</span>
        </div>
        {admin && windowSource !== "config" && (
          <Button look="quiet" small onClick={() => setEditing(true)}>
            Set window
          </Button>
        )}
        <div className="flex w-[104px] shrink-0 justify-end">
          {isDefault && <span className="px-2 font-medium text-ok">Default</span>}
          {admin && !isDefault && !defaultIsFixed && (
            <Button look="quiet" small onClick={makeDefault}>
              Make default
            </Button>
          )}
        </div>
      </div>
      {warning && (
        <div className="py-1.5 pr-2">
          <Problem quiet message={warning} />
        </div>
      )}
      {editing && <WindowDialog model={model} onClose={() => setEditing(false)} />}
    </li>
  );
}
