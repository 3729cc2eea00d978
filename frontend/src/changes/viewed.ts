import type { ChangedFile } from "../protocol.gen";
import { useUnsent } from "../unsent/store";

const mostMarks = 2000;
const none: string[] = [];

/** Which changes the operator has marked as viewed. A mark is for one version, so it clears when the file changes. */
export function useViewed(sessionId: string) {
  const [versions, keep] = useUnsent({ sessionId, name: "viewed" }, none);
  const marked = new Set(versions);
  return {
    has: ({ version }: ChangedFile) => marked.has(version),
    toggle: ({ version }: ChangedFile) =>
      keep(
        marked.has(version) ? versions.filter((other) => other !== version) : [...versions, version].slice(-mostMarks),
      ),
  };
}
