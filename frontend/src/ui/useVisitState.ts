import { useState } from "react";

/** Like `useState`, but kept with the browser's history: Back and a reload bring it back, and a new visit starts afresh. */
export function useVisitState<T>(name: string, initial: T) {
  const [value, setValue] = useState<T>(() => history.state?.[name] ?? initial);
  function set(next: T) {
    history.replaceState({ ...history.state, [name]: next }, "");
    setValue(next);
  }
  return [value, set] as const;
}
