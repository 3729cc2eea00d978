import { useState } from "react";
import { useCan, useCatalog, useHub, useReachable } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { Session, Usage } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Problem } from "../ui/Problem";
import { budgetOf, typedOf } from "./amounts";
import { BudgetFields } from "./BudgetFields";
import { Meters } from "./Meters";

export function SessionBudget({ session, usage }: { session: Session; usage: Usage }) {
  const reachable = useReachable();
  const operator = useCan("operator", session.id);
  const [editing, setEditing] = useState(false);
  const stage = JSON.stringify([session.status, session.budget, usage]);
  const { value, error } = useCall("budget/get", { sessionId: session.id }, { stage, enabled: reachable });
  if (!reachable) return null;
  return (
    <section aria-label="Budget" className="space-y-2 border-t pt-3">
      <div className="flex items-center justify-between text-dim">
        {value && Object.keys(value.limits).length === 0 ? "No budget" : "Budget"}
        {operator && (
          <Button small onClick={() => setEditing(true)}>
            Set a budget…
          </Button>
        )}
      </div>
      {value && <Meters of={value} />}
      {value?.run && Object.keys(value.run.limits).length > 0 && (
        <>
          <p className="text-dim">Its run’s budget</p>
          <Meters of={{ ...value.run, warnings: [] }} />
        </>
      )}
      {error && <Problem quiet message={error} />}
      {editing && <BudgetDialog session={session} onClose={() => setEditing(false)} />}
    </section>
  );
}

function BudgetDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const hub = useHub();
  const agent = useCatalog()?.agents.find(({ name }) => name === session.agent);
  const [typed, setTyped] = useState(typedOf(session.budget));
  async function save() {
    await hub.call("budget/set", { sessionId: session.id, budget: budgetOf(typed) ?? {} });
    onClose();
  }
  return (
    <Dialog title="Set a budget" onClose={onClose}>
      <Form action="Save" onSubmit={save}>
        <BudgetFields value={typed} agent={agent} onChange={setTyped} />
      </Form>
    </Dialog>
  );
}
