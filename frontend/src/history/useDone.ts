import { useState } from "react";
import { dismiss, useNavigation } from "../shell/navigation";

/** Tells whether the dialog that calls it is still open, for after it has waited for an answer. */
export function useIsOpen() {
  const [own] = useState(useNavigation.getState().overlay);
  return () => useNavigation.getState().overlay === own;
}

/** Closes the dialog that calls it, and not another that was opened while this one waited for an answer. */
export function useDone() {
  const isOpen = useIsOpen();
  return () => isOpen() && dismiss();
}
