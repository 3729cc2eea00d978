import { useState } from "react";
import { dismiss, useNavigation } from "../shell/navigation";

/** Closes the dialog that calls it, and not another that was opened while this one waited for an answer. */
export function useDone() {
  const [own] = useState(useNavigation.getState().overlay);
  return () => useNavigation.getState().overlay === own && dismiss();
}
