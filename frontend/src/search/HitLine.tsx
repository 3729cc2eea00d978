import { useOverview } from "../hub/hubs";
import type { Hit } from "../protocol.gen";
import { kinds } from "../tree/kinds";
import { age } from "../ui/format";
import { anyOf } from "../ui/text";

export function HitLine({ hit: { kind, sessionName, machine, createdAt, snippet, matches } }: { hit: Hit }) {
  const many = useOverview(({ places }) => places.length > 1);
  const { icon: Icon, name } = kinds[kind] ?? kinds.notice;
  return (
    <>
      <Icon role="img" aria-label={name} className="mt-[3px] self-start text-dim" />
      <span className="min-w-0 flex-1">
        <span className="line-clamp-2 whitespace-normal wrap-anywhere">
          {snippet.split(anyOf(matches)).map((part, at) =>
            at % 2 ? (
              <mark key={at} className="rounded-xs bg-accent/20 font-medium text-text">
                {part}
              </mark>
            ) : (
              part
            ),
          )}
        </span>
        <span className="block truncate text-xs text-dim">
          {sessionName || "New session"} {many && `on ${machine}`} · {age(createdAt, Date.now())}
        </span>
      </span>
    </>
  );
}
