import type { HistoryDialog } from "../shell/navigation";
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
