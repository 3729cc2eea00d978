import { useMachine } from "../hub/context";
import type { Profile } from "../protocol.gen";
import { AddEntry, ChangeEntry } from "../settings/EntryButtons";
import { useConfig } from "../settings/useConfig";
import { Chip } from "../ui/Chip";
import { Blank, Loading, Part } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { profileKind } from "./profileKind";
import { useBuiltinOnly } from "./useAccess";
import { useProfileList, useUnder } from "./useProfiles";
import { restrictions, theProfiles } from "./wording";

export function ProfilesTab() {
  const machine = useMachine();
  const under = useUnder();
  const listed = useProfileList();
  const mayWrite = useConfig().value?.mayWrite;
  const profiles = listed.value && Object.entries(listed.value);
  const lacking = under.filter((name) => listed.value && !Object.hasOwn(listed.value, name));
  const builtinOnly = useBuiltinOnly(Object.keys(listed.value ?? {}));
  const whereChanged = mayWrite ? "" : " Only an admin on the machine itself can change them.";
  return (
    <Part
      title="Profiles"
      about={`Named restrictions for a session, a turn, a device or a hub.${whereChanged}`}
      action={<AddEntry kind={profileKind} />}
    >
      <Loading of={listed} />
      {lacking.length > 0 && (
        <Problem
          quiet
          message={`This device is under ${theProfiles(lacking)}, which ${machine?.name} does not define. It can start no turn there.`}
        />
      )}
      {profiles?.length === 0 && <Blank>There is none yet.</Blank>}
      <ul className="box divide-y empty:hidden">
        {profiles?.map(([name, profile]) => (
          <ProfileRow
            key={name}
            name={name}
            profile={profile}
            own={under.includes(name)}
            builtinOnly={builtinOnly.includes(name)}
          />
        ))}
      </ul>
    </Part>
  );
}

interface RowProps {
  name: string;
  profile: Profile;
  own: boolean;
  builtinOnly: boolean;
}

function ProfileRow({ name, profile, own, builtinOnly }: RowProps) {
  const phrases = restrictions(profile);
  const facts = [
    profile.persona && `shown as “${profile.persona}”`,
    builtinOnly && "for the built-in agent only",
    own && "restricts this device",
  ];
  return (
    <li aria-label={name} className="space-y-2 px-4 py-3 wrap-anywhere">
      <div className="flex flex-wrap items-center justify-end gap-x-3 gap-y-1">
        <p className="min-w-0 flex-1 basis-48 font-medium">
          {name} <span className="ml-1 text-xs font-normal text-dim">{facts.filter(Boolean).join(" · ")}</span>
        </p>
        <ChangeEntry kind={profileKind} name={name} />
      </div>
      <div className="flex flex-wrap gap-1.5 text-xs text-dim">
        {phrases.length === 0 ? "Restricts nothing" : phrases.map((phrase) => <Chip key={phrase}>{phrase}</Chip>)}
      </div>
      {profile.context && (
        <details className="text-xs text-dim">
          <summary className="w-fit rounded hover:text-text">What the agent is told with each prompt</summary>
          <p className="verbatim mt-1.5 border-l-2 pl-3">{profile.context}</p>
        </details>
      )}
    </li>
  );
}
