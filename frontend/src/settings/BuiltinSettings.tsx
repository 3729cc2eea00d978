import { Part } from "../ui/Part";
import { Configured } from "./Configured";
import { ListRow, Rows, SwitchRow, TextRow } from "./rows";
import { useSetting } from "./useConfig";

export function BuiltinSettings() {
  const fixedModel = useSetting("default_model")?.value;
  return (
    <Configured>
      <Part title="The built-in agent" about="How it keeps its context, and where its file tools reach.">
        <Rows>
          {fixedModel !== undefined && (
            <TextRow name="default_model" label="Default in config.yaml">
              It comes before any other default. Empty it to choose one in the list above.
            </TextRow>
          )}
          <SwitchRow name="auto_compact" label="Compact by itself">
            When the window is nearly full, a summary takes the place of the earlier messages.
          </SwitchRow>
          <TextRow name="compact_reserve" label="Tokens to keep free" none="Scaled to the window">
            It compacts once less than this is left.
          </TextRow>
          <SwitchRow name="context_file" label="Let it edit its own context">
            The model gets its conversation as a file that it can change.
          </SwitchRow>
          <ListRow name="extra_dirs" label="Further folders" example="~/notes">
            Open to its file tools beside the workspace. Only the mode Yolo touches them without asking.
          </ListRow>
        </Rows>
      </Part>
    </Configured>
  );
}
