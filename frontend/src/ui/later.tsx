import { type ComponentType, useEffect, useState } from "react";
import { toast } from "./toasts";

/** A component whose code is fetched when it is first shown. Unlike with `lazy`, a failure takes nothing else down. */
export function later<P extends object>(load: () => Promise<ComponentType<P>>) {
  let loaded: ComponentType<P> | undefined;
  return function Later(props: P) {
    const [Component, setComponent] = useState(() => loaded);
    useEffect(() => {
      load().then(
        (component) => {
          loaded = component;
          setComponent(() => component);
        },
        () => toast("This part of the page could not be fetched. Reload once the hub answers."),
      );
    }, []);
    return Component && <Component {...props} />;
  };
}
