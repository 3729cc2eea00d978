import { limitsOf } from "../budgets/amounts";
import type { Profile } from "../protocol.gen";
import { modeName } from "../session/modes";

export const theProfiles = (names: string[]) => `the profile${names.length > 1 ? "s" : ""} ${names.join(" and ")}`;

/** What a profile restricts, a phrase for each thing. */
export function restrictions(profile: Profile) {
  const { maxMode, allowedTools, disabledTools, workspace } = profile;
  return [
    maxMode && maxMode !== "yolo" && `${modeName(maxMode)} mode ${maxMode === "plan" ? "only" : "at most"}`,
    profile.sandbox && "Only in a sandbox",
    allowedTools && (allowedTools.length > 0 ? `Only the tools ${allowedTools.join(", ")}` : "No tools"),
    disabledTools?.length && `Never ${disabledTools.join(", ")}`,
    limitsOf(profile.budget) && `At most ${limitsOf(profile.budget)} a session`,
    workspace && `Only in ${workspace}`,
    profile.attachments === false && "No images or files",
    profile.pluginCommands === false && "No plugin commands",
    profile.memory === false && "No memory",
  ].filter((phrase): phrase is string => Boolean(phrase));
}

export function summary(profile?: Profile) {
  if (!profile) return "The machine does not define it or cannot use it, so no turn starts under it";
  const phrases = restrictions(profile);
  if (profile.context) phrases.push("Adds context");
  return phrases.join(" · ") || "Restricts nothing";
}
