import { formats } from "../budgets/amounts";
import { Meters } from "../budgets/Meters";
import { useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { Part } from "../ui/Part";
import { ConfigPage } from "./Configured";
import { Rows, SwitchRow, TextRow } from "./rows";

export function LimitsPage({ machineId }: { machineId?: string }) {
  return (
    <ConfigPage title="Limits" route={{ page: "limits", id: machineId }}>
      <Part
        title="Each session"
        about="A session or a team run that reaches one is stopped, and asks you. Its own budget, in its details, comes before these."
      >
        <Rows>
          <TextRow name="budget.cost" label="Cost of a session" none="No limit">
            In US dollars. It stops only an agent that reports a cost: Claude Code, opencode, or a model with a price.
          </TextRow>
          <TextRow name="budget.tokens" label="Tokens of a session" none="No limit">
            Input and output together, as a whole number.
          </TextRow>
          <TextRow name="budget.time" label="Working time of a session" none="No limit">
            Such as `45m` or `2h`. Waiting for you does not count.
          </TextRow>
        </Rows>
      </Part>
      <Part title="Each day" about="All sessions of the machine together, from its midnight on.">
        <Rows>
          <TextRow name="daily_budget.cost" label="Cost of a day" none="No limit">
            In US dollars, with what a subscription’s tokens would have cost.
          </TextRow>
          <TextRow name="daily_budget.tokens" label="Tokens of a day" none="No limit">
            Input and output together, as a whole number.
          </TextRow>
          <SpentToday />
        </Rows>
      </Part>
      <Part title="While you are away" about="What keeps the machine going when nobody looks.">
        <Rows>
          <TextRow name="max_agents" label="Agents at once">
            Further turns wait in line. The default goes by the machine’s memory.
          </TextRow>
          <TextRow name="max_open_agents" label="Agents in memory" none="As many as fit">
            With those that wait for you. Past this, one that has waited 15 minutes is stopped to make room.
          </TextRow>
          <TextRow name="loop_limit" label="Repeats that make a loop">
            An agent that makes the same call with the same result this often in a row is stopped. 0 turns that off.
          </TextRow>
          <SwitchRow name="resume_after_limit" label="Go on after a usage limit">
            Work that a provider’s limit holds continues when that resets.
          </SwitchRow>
        </Rows>
      </Part>
    </ConfigPage>
  );
}

function SpentToday() {
  const { value } = useCall("budget/today", { machine: addressOf(useMachine()) });
  if (!value) return null;
  const { cost = 0, tokens = 0 } = value.spent;
  return (
    <div className="space-y-2 px-4 py-3">
      <p className="text-dim">
        Used today: {formats.cost(cost)} and {formats.tokens(tokens)}.
      </p>
      <Meters of={value} />
    </div>
  );
}
