import { Commit } from "../changes/Commit";
import { Merge, PullRequest } from "../changes/Publish";
import { Kept, UndoRewind } from "../changes/Rewind";
import { Remember } from "../memory/Remember";
import type { HistoryDialog } from "../shell/navigation";
import { Capture } from "../skills/Capture";
import { GoThere, Label, Resend, Retry } from "./Branching";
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
    case "commit":
      return <Commit {...dialog} />;
    case "pullRequest":
      return <PullRequest {...dialog} />;
    case "merge":
      return <Merge {...dialog} />;
    case "undoRewind":
      return <UndoRewind {...dialog} />;
    case "kept":
      return <Kept {...dialog} />;
    case "retry":
      return <Retry {...dialog} />;
    case "resend":
      return <Resend {...dialog} />;
  }
}
