import { createContext } from "react";

/** The id of the machine that everything beneath is about, unless that is the hub's own. */
export const MachineContext = createContext<string | undefined>(undefined);
