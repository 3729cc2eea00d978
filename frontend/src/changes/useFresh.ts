import { useCallback, useState } from "react";
import { useLatest } from "../hub/useLoad";

/**
 * Loads again at each new `stage`, but only once the last load has ended. Listing changes reads the
 * whole checkout, and an agent can finish tools faster than that.
 */
export function useFresh<T>(load: () => Promise<T>, stage: string) {
  const [read, setRead] = useState(stage);
  const latest = useLatest(useCallback(() => load(), [load, read]));
  if (read !== stage && (!latest.loading || latest.error)) setRead(stage);
  return latest;
}
