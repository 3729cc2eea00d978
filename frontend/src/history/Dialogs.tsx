import { Remember } from "../memory/Remember";
import type { HistoryDialog } from "../shell/navigation";
import { Capture } from "../skills/Capture";
import { GoThere, Label, Resend } from "./Branching";
import { Export } from "./Export";
import { HandOff } from "./HandOff";
import { SideQuestion } from "./SideQuestion";

export function Dialogs(dialog: HistoryDialog) {
  switch (dialog.kind) {
    case "ask":
      return <SideQuestion {...dialog} />;
    case "export":
      return <Export {...dialog} />;
    case "remember":
      return <Remember {...dialog} />;
    case "capture":
      return <Capture {...dialog} />;
    case "handOff":
      return <HandOff {...dialog} />;
    case "goThere":
      return <GoThere {...dialog} />;
    case "label":
      return <Label {...dialog} />;
    case "resend":
      return <Resend {...dialog} />;
  }
}
