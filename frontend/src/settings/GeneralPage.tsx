import { useAgents } from "../agents/useAgents";
import { useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { modes } from "../session/modes";
import { Part } from "../ui/Part";
import { ConfigPage } from "./Configured";
import { Elsewhere } from "./Elsewhere";
import { ChoiceRow, Rows, SwitchRow, TextRow } from "./rows";
import { useSetting } from "./useConfig";

const behaviors = { newTurn: "Queue", followUp: "Queue, unless that turn fails", steer: "Steer" };

export function GeneralPage({ machineId }: { machineId?: string }) {
  return (
    <ConfigPage title="General" route={{ page: "settings", id: machineId }} after={<Elsewhere machineId={machineId} />}>
      <Part
        title="Sessions"
        about="Each change is saved in `config.yaml` at once. Live sessions follow from their next turn."
      >
        <Rows>
          <DefaultAgent />
          <DefaultMode />
          <ChoiceRow name="default_behavior" label="A prompt during a turn" options={behaviors}>
            Whether it waits for the turn to end, or is put into it.
          </ChoiceRow>
          <SwitchRow name="auto_titles" label="Ask the agent for titles">
            A session with no name gets one from a short side question, which takes one more model request.
          </SwitchRow>
        </Rows>
      </Part>
      <Part
        title="Times"
        about="Write each with its unit, such as `90s`, `10m` or `48h`. An empty one has its default."
      >
        <Rows>
          <TextRow name="approval_timeout" label="Wait for an answer" none="For ever">
            In a new session, a request that nobody has answered by then is rejected.
          </TextRow>
          <TextRow name="idle_timeout" label="Keep an idle agent">
            Its process then ends, and the next prompt resumes it.
          </TextRow>
          <TextRow name="empty_session_time" label="Keep an unused session">
            One that was never given a prompt is then removed.
          </TextRow>
          <TextRow name="trash_time" label="Keep a deleted session">
            It is then erased from the trash for good. 30 days are `720h`.
          </TextRow>
          <TextRow name="pull_request_interval" label="Check a pull request every">
            How often GitHub is asked about one that is active.
          </TextRow>
        </Rows>
      </Part>
    </ConfigPage>
  );
}

function DefaultAgent() {
  const agents = useAgents().catalog?.agents.filter(({ available }) => available) ?? [];
  const options = { "": "None", ...Object.fromEntries(agents.map(({ name, title }) => [name, title])) };
  return (
    <ChoiceRow name="default_agent" label="Default agent" options={options}>
      For a new session that names no other.
    </ChoiceRow>
  );
}

function DefaultMode() {
  const chosen = useSetting("default_mode")?.value;
  const sandbox = useCall("sandbox/status", { machine: addressOf(useMachine()) }).value;
  const possible = modes.filter(({ id }) => id !== "sandbox" || id === chosen || sandbox?.ready);
  const names = Object.fromEntries(possible.map(({ id, name }) => [id, name]));
  return (
    <ChoiceRow name="default_mode" label="Default mode" options={chosen ? names : { "": "Not chosen yet", ...names }}>
      {modes.find(({ id }) => id === chosen)?.description ?? "How much a new session may do without asking."}
    </ChoiceRow>
  );
}
