import { RefreshCw } from "lucide-react";
import { useState } from "react";
import type { Result } from "../hub/connection";
import { useCan, useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useSetting } from "../settings/useConfig";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { ModelRow } from "./ModelRow";
import { isModelId, matching } from "./useModels";

const page = 50;

export function ModelList({ models, defaultModel }: Result<"model/list">) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const [operator, admin] = [useCan("operator"), useCan("admin")];
  const fixed = Boolean(useSetting("default_model")?.value);
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(page);
  const refresh = useAction(() => hub.call("model/refresh", { machine }));
  const typed = search.trim();
  const found = matching(models, typed);
  if (admin && isModelId(typed) && !found.some(({ id }) => id === typed)) found.push({ id: typed, name: "Not listed" });

  return (
    <section aria-label="Models" className="space-y-3">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <h2 className="text-base font-semibold">Models</h2>
          <p className="text-dim wrap-anywhere">
            {defaultModel ? (
              <>
                Sessions use <code className="text-text">{defaultModel}</code> unless you choose another.
              </>
            ) : (
              "There is no default yet, so each session has to name its model."
            )}
          </p>
        </div>
        {operator && (
          <Button look="quiet" small disabled={refresh.busy} onClick={refresh.run}>
            <RefreshCw className="size-3.5" /> {refresh.busy ? "Refreshing…" : "Refresh"}
          </Button>
        )}
      </div>
      {refresh.error && <Problem message={refresh.error} />}
      <input
        aria-label="Search models"
        placeholder={`Search ${plural(models.length, "model")}${admin ? ", or type provider/model" : ""}`}
        autoCapitalize="off"
        spellCheck={false}
        className="field h-[34px]"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      {found.length === 0 ? (
        <p className="text-dim">{typed ? "No model matches." : "No provider has listed a model."}</p>
      ) : (
        <ul className="box divide-y">
          {found.slice(0, shown).map((model) => (
            <ModelRow key={model.id} model={model} defaultIsFixed={fixed} isDefault={model.id === defaultModel} />
          ))}
        </ul>
      )}
      {found.length > shown && (
        <Button small onClick={() => setShown(found.length)}>
          Show all {found.length}
        </Button>
      )}
    </section>
  );
}
