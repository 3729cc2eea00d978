import { useEffect, useEffectEvent } from "react";

/** For what changes unannounced, most often while another window has the focus. */
export function useOnFocus(refresh: () => void) {
  const onFocus = useEffectEvent(refresh);
  useEffect(() => {
    addEventListener("focus", onFocus);
    return () => removeEventListener("focus", onFocus);
  }, []);
}
