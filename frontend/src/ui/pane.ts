import { createContext, useContext } from "react";

/** Set in each of two sessions that show side by side. */
export const PaneContext = createContext<"focused" | "other" | undefined>(undefined);

/** Whether what is here may take keys, drops and the focus. Only the session beside the open one may not. */
export const useHasFocus = () => useContext(PaneContext) !== "other";
