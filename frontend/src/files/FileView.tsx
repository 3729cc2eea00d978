import { useEffect, useMemo, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import type { FileContent } from "../protocol.gen";
import { Code } from "./Code";
import { linesOf, useColors } from "./colors";
import { Picture } from "./Picture";

/** A whole file, scrolled to a line if one is given. */
export function FileView({ path, content, line }: { path: string; content: FileContent; line?: number }) {
  const { text, truncated } = content;
  const lines = useMemo(() => linesOf(text ?? ""), [text]);
  const colors = useColors(text, path);
  const list = useRef<VListHandle>(null);
  useEffect(() => {
    if (line) list.current?.scrollToIndex(line - 1, { align: "center" });
  }, [line]);

  if (text === undefined) {
    return (
      <div className="flex p-4">
        <Picture content={content} name={path.replace(/^.*\//, "")} />
      </div>
    );
  }
  if (text === "") return <p className="m-auto text-dim">This file is empty.</p>;
  return (
    <>
      <VList
        ref={list}
        role="group"
        aria-label="The file’s lines"
        tabIndex={0}
        className="min-h-0 flex-1 font-mono text-[12.5px] leading-[1.6] -outline-offset-2"
        data={lines}
      >
        {(source: string, at) => (
          <div key={at} aria-current={at + 1 === line || undefined} className="flex pr-3 aria-[current]:bg-sel">
            <span className="min-w-14 shrink-0 pr-4 pl-2 text-right text-dim select-none">{at + 1}</span>
            <Code text={source} colors={colors?.[at]} />
          </div>
        )}
      </VList>
      {truncated && <p className="shrink-0 border-t px-4 py-2 text-xs text-dim">Only the first 1 MiB is shown.</p>}
    </>
  );
}
