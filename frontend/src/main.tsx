import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { listenForDrops } from "./attachments/drops";
import { followCardLinks } from "./attention/cardLinks";
import { checkHubs, openOwnHub, openSavedHubs } from "./hub/hubs";
import { queries, refreshOnFocus } from "./hub/queries";
import { offerInvite } from "./machines/offerInvite";
import { followWorker } from "./phone/app";
import { App } from "./shell/App";
import { followLocation } from "./shell/navigation";
import { followPanes } from "./shell/panes";
import { keepEscapeOnTop } from "./ui/layers";
import { complain } from "./ui/toasts";
import { watchTyping } from "./ui/typing";
import { migrateUnsent } from "./unsent/migrate";
import { followPurges } from "./unsent/purged";
import "./styles.css";

migrateUnsent();
watchTyping();
keepEscapeOnTop();
openOwnHub();
offerInvite();
followPurges();
openSavedHubs().catch(complain);
followLocation();
followCardLinks();
followWorker();
followPanes();

for (const wake of ["online", "focus", "visibilitychange"]) {
  addEventListener(wake, () => document.hidden || checkHubs());
}
addEventListener("focus", () => openSavedHubs().catch(complain));
addEventListener("focus", refreshOnFocus);

// Windows reports dropped files to Go only once the page has registered a handler.
window.runtime?.OnFileDrop(() => {}, false);
listenForDrops();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queries}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
}
