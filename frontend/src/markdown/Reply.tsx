import { Chunk } from "./Markdown";
import { partsOf } from "./parts";
import { useGradual } from "./useGradual";
import { useGrowing } from "./useGrowing";

/** A guess, for the room that is kept for a part until it is drawn. */
const pixelsPerCharacter = 0.4;

/** Markdown that may be long, and may grow. */
export function Reply({ text }: { text: string }) {
  const parts = partsOf(useGrowing(text));
  const { box, waiting } = useGradual(parts);
  return (
    <div ref={box} className="prose" aria-busy={waiting.size > 0}>
      {parts.map(({ id, cuts, length }) =>
        waiting.has(id) ? (
          <div key={id} data-waiting={id} style={{ height: Math.ceil(length * pixelsPerCharacter) }} />
        ) : (
          <div key={id} className="part">
            {cuts.map((cut) => (
              <Chunk key={cut.start} cut={cut} />
            ))}
          </div>
        ),
      )}
    </div>
  );
}
