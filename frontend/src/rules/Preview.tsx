import { TriangleAlert } from "lucide-react";
import { wording } from "../inbox/wording";
import type { PreviewResult, RuleAction } from "../protocol.gen";
import { verdict } from "../tools/describe";
import { plural } from "../ui/format";
import { Visible } from "../ui/Visible";

const outcomes = { allow: "allowed", deny: "refused", ask: "asked about" };

function Warning({ children }: { children: string }) {
  return (
    <p className="flex gap-2 rounded-lg bg-need-bg px-3 py-2 wrap-anywhere">
      <TriangleAlert className="mt-[3px] text-need" />
      {children}
    </p>
  );
}

export function Preview({ preview, actions }: { preview: PreviewResult; actions: RuleAction[] }) {
  const { warnings, count, rejected, pending, requests, heldByPlan = 0, prompts = 0, saved = 0 } = preview;
  const [only] = new Set(actions).size === 1 ? actions : [];
  const past = count - pending;
  return (
    <div className="space-y-2">
      {warnings.map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}
      {saved > 0 && (
        <p className="font-medium">
          {actions.length > 1 ? `These ${actions.length}` : "This"} would have saved {saved} of{" "}
          {plural(prompts, "prompt")}.
        </p>
      )}
      <p>
        {pending > 0 && only !== "ask"
          ? `Saving settles ${plural(pending, "waiting request")}. `
          : "Saving settles nothing that is waiting. "}
        <span className="text-dim">
          It would have {only ? outcomes[only] : "decided"}{" "}
          {past > 0 ? plural(past, "past request") : "no past request"}.
        </span>
      </p>
      {heldByPlan > 0 && (
        <Warning>{`${plural(heldByPlan, "request")} will go on waiting for your answer. In plan mode, no rule allows a command or a change.`}</Warning>
      )}
      {rejected > 0 && actions.includes("allow") && (
        <Warning>{`A person rejected ${past === 1 ? "that one" : `${rejected} of them`}.`}</Warning>
      )}
      {requests.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to reach what scrolls
        <ul tabIndex={0} aria-label="Requests that it matches" className="box max-h-44 overflow-y-auto py-1 text-xs">
          {requests.map(({ interaction, workspace, sessionName }) => (
            <li key={interaction.id} title={sessionName} className="flex items-baseline gap-3 px-3 py-1">
              <code className="truncate">
                <Visible>{wording(interaction, workspace).gist}</Visible>
              </code>
              <span
                className={`ml-auto max-w-[55%] shrink-0 truncate ${interaction.status === "rejected" ? "text-bad" : "text-dim"}`}
              >
                {interaction.status === "pending" ? "waiting now" : verdict(interaction, false)}
              </span>
            </li>
          ))}
          {count > requests.length && <li className="px-3 py-1 text-dim">and {count - requests.length} more</li>}
        </ul>
      )}
    </div>
  );
}
