import { GraduationCap, Plus, ShieldCheck, ShieldQuestion } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useHub, useMachine, useReachable } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useRead } from "../hub/useCall";
import { WorkspaceField } from "../library/WorkspaceField";
import { useShownWorkspace, useWorkspaces } from "../library/workspaces";
import { useCanTeach } from "../profiles/useProfiles";
import type { Template, Trust } from "../protocol.gen";
import { Button } from "../ui/Button";
import { tilde } from "../ui/format";
import { Blank, Loading, Part } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { useDebounced } from "../ui/useDebounced";
import { DeleteFile } from "./DeleteFile";
import { EditFile } from "./EditFile";
import { NewFile } from "./NewFile";
import { PickSession } from "./PickSession";

export function SkillsTab() {
  const hub = useHub();
  const at = useMachine();
  const machine = addressOf(at);
  const mayChange = [useCanTeach(), useReachable()].every(Boolean);
  const machineId = at?.id ?? "";
  const [lastUsed] = useState(useWorkspaces()[0] ?? "");
  const chosen = useShownWorkspace((shown) => shown[machineId]) ?? lastUsed;
  const workspace = useDebounced(chosen.trim());
  const [picking, setPicking] = useState(false);
  const [making, setMaking] = useState<"skill" | "template">();
  // The last list shows while another is read, so each says which workspace it is of.
  async function read() {
    const skills = await hub.call("skill/list", { machine, workspace: workspace || undefined });
    return { workspace, ...skills };
  }
  const listed = useRead("skill/list", ["with workspace", machine, workspace], read, { keepLast: true });
  const found = listed.error ? undefined : listed.value;
  // A machine that shows this hub only some folders keeps its own files to itself.
  const mayMake = mayChange && Boolean(found?.workspace || !at?.allowDirs);
  const editor = (name: string, file: string, inWorkspace: boolean) =>
    mayChange &&
    (inWorkspace || !at?.allowDirs) && (
      <span className="flex gap-1">
        <DeleteFile name={name} file={file} workspace={found?.workspace ?? ""} />
        <EditFile name={name} file={file} workspace={found?.workspace ?? ""} />
      </span>
    );
  return (
    <>
      <div className="space-y-3">
        <WorkspaceField
          label="Workspace"
          none="None: only the home folder’s"
          value={chosen}
          onChange={(path) => useShownWorkspace.setState({ [machineId]: path })}
        />
        {found?.workspace && <Trusting {...found} mayChange={mayChange} />}
        <Loading of={listed} />
      </div>
      {found && (
        <>
          {found.problems.length > 0 && (
            <Part title="Not in use" about="The others still load. A change to a file needs no reload.">
              {found.problems.map(({ file, fault }) => (
                <Problem key={file} quiet message={`\`${tilde(file, at?.homeDir)}\`: ${fault}`}>
                  {/\.md$/i.test(file) && editor(tilde(file, at?.homeDir), file, false)}
                </Problem>
              ))}
            </Part>
          )}
          <Part
            title="Skills"
            about="Instructions for one kind of task. `/skill:NAME` gives one to any agent."
            action={
              <div className="flex flex-wrap gap-2 empty:hidden">
                {mayChange && (
                  <Button onClick={() => setPicking(true)}>
                    <GraduationCap /> Capture from a session
                  </Button>
                )}
                {mayMake && (
                  <Button onClick={() => setMaking("skill")}>
                    <Plus /> New skill
                  </Button>
                )}
              </div>
            }
          >
            <Files prefix="/skill:" files={found.skills} editor={editor}>
              There is none yet. A skill is `skills/NAME/SKILL.md`, in Switchboard’s home folder or in `~/.agents`.
            </Files>
          </Part>
          <Part
            title="Prompt templates"
            about="Saved prompts. `/NAME args` sends one, with `$ARGUMENTS` filled in."
            action={
              mayMake && (
                <Button onClick={() => setMaking("template")}>
                  <Plus /> New template
                </Button>
              )
            }
          >
            <Files prefix="/" files={found.templates} editor={editor}>
              There is none yet. A template is `prompts/NAME.md`, in Switchboard’s home folder or a workspace’s
              `.switchboard`.
            </Files>
          </Part>
        </>
      )}
      {found && making && (
        <NewFile
          kind={making}
          workspace={found.workspace}
          trusted={found.trusted}
          onClose={() => setMaking(undefined)}
        />
      )}
      {picking && <PickSession onClose={() => setPicking(false)} />}
    </>
  );
}

function Trusting(props: Trust & { workspace: string; mayChange: boolean }) {
  const { workspace, trusted, needsTrust, mayChange } = props;
  const hub = useHub();
  const machine = addressOf(useMachine());
  const { run, busy, error } = useAction(() => hub.call("workspace/trust", { machine, workspace, trusted: !trusted }));
  const Icon = trusted ? ShieldCheck : ShieldQuestion;
  return (
    <>
      <div className="flex min-h-11 flex-wrap items-center justify-end gap-2 rounded-lg bg-sunk py-2 pr-2 pl-3">
        <p role="status" className="flex flex-1 basis-64 gap-2">
          <Icon className={`mt-[3px] ${trusted ? "text-ok" : "text-dim"}`} />
          {trusted
            ? "Trusted: its own skills and templates are used."
            : needsTrust
              ? "It has skills or templates of its own, which are not used. Trust it only if you trust whoever wrote them."
              : "Not trusted. It has no skills or templates of its own."}
        </p>
        {mayChange && (
          <Button small look={needsTrust ? "main" : "plain"} disabled={busy} onClick={run}>
            {trusted ? "Stop trusting" : "Trust this workspace"}
          </Button>
        )}
      </div>
      {error && <Problem message={error} />}
    </>
  );
}

interface FilesProps {
  prefix: string;
  files: Template[];
  editor(name: string, file: string, inWorkspace: boolean): ReactNode;
  /** What to say if there is none. */
  children: string;
}

function Files({ prefix, files, editor, children }: FilesProps) {
  const home = useMachine()?.homeDir;
  if (files.length === 0) return <Blank>{children}</Blank>;
  return (
    <ul className="box divide-y">
      {files.map(({ name, description, argumentHint, file, inWorkspace }) => (
        <li key={name} aria-label={name} className="flex items-center gap-3 px-4 py-2.5">
          <div className="min-w-0 flex-1 space-y-0.5 wrap-anywhere">
            <code className="block font-medium">
              {prefix + name} <span className="font-normal text-dim">{argumentHint}</span>
            </code>
            <p>{description}</p>
            <p className="text-xs text-dim">
              {inWorkspace && "The workspace’s own · "}
              {tilde(file, home)}
            </p>
          </div>
          {editor(prefix + name, file, inWorkspace)}
        </li>
      ))}
    </ul>
  );
}
