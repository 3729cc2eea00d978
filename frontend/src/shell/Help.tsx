import { Kbd } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { alt, modifier } from "../ui/keys";
import { dismiss } from "./navigation";

const groups = {
  Anywhere: {
    "Search messages, sessions and actions": `${modifier} K`,
    "New session": "N",
    "Go to the inbox": "I",
    "Next or previous session": `${alt} ↓ ↑`,
    "Next session that needs me": `${modifier} G`,
    "Filter the sessions": `${modifier} E`,
    "This list": "?",
  },
  Inbox: {
    "Next request": "J",
    "Previous request": "K",
    "Approve, or send the answer": "A",
    "Reject with a note": "R",
    "Send the note": `${modifier} Enter`,
    "Always allow…": "W",
    "Choose an answer": "1–9",
    "Go to a form’s first field": "Tab",
    "Scroll a long plan or reply": "↑ ↓ PgUp PgDn",
    "Comment on a plan": "C",
    "Select it, to decide several together": "X",
    "Undo a key just pressed, or clear the selection": "Esc",
    "Mark a turn as read, or dismiss a pull request's news": "E",
    "On a finished turn: reply, commit, archive": "R C D",
    "Hand that news to the agent": "H",
    "Open its session": "O",
  },
  "List of sessions": {
    "Choose a row": "↑ ↓",
    "Select it, to change several together": "Space",
    "Open it beside the open one": `${alt} Enter`,
    "Its menu": "Shift F10",
  },
  "Two sessions": {
    "Open the last one beside, or go across": `${modifier} \\`,
    "Close the other": `${modifier} Shift \\`,
  },
  Session: {
    "Go to a request, and answer it with the inbox’s keys": `${modifier} J`,
    "Find in this session": `${modifier} F`,
    "Earlier match": "Enter",
    "Later match": "Shift Enter",
    "Show or hide the terminal": "Ctrl `",
  },
  Changes: {
    "Choose a file or a line": "↑ ↓",
    "Next or previous file": "J K",
    "Next or previous change": "N P",
    "Mark the file as viewed": "V",
    "Comment on the line": "Enter",
  },
  Composer: {
    "Send, or queue while a turn runs": "Enter",
    "Steer the running turn": `${modifier} Enter`,
    "New line": "Shift Enter",
    "Earlier prompts": "↑",
    "Stop the turn": `${modifier} .`,
    "The agent’s commands": "/",
    "Workspace files": "@",
    "Run a shell command": "!",
    "Leave the field": "Esc",
  },
};

export function Help() {
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={dismiss}>
      <div className="w-[720px] max-w-full gap-10 md:columns-2">
        {Object.entries(groups).map(([group, keys]) => (
          <section key={group} className="break-inside-avoid pb-4">
            <h3 className="mb-1 text-xs font-medium text-dim">{group}</h3>
            <dl>
              {Object.entries(keys).map(([action, key]) => (
                <div key={action} className="flex justify-between py-0.5">
                  <dt>{action}</dt>
                  <dd className="shrink-0 pl-2">
                    <Kbd>{key}</Kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <p className="text-xs text-dim">Single keys do nothing while you are typing in a field.</p>
    </Dialog>
  );
}
