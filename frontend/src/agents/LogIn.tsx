import { useState } from "react";
import type { AgentInfo } from "../protocol.gen";
import { Button } from "../ui/Button";
import { later } from "../ui/later";
import { Menu, MenuItem } from "../ui/Menu";

const Login = later(async () => (await import("../terminal/Login")).Login);

export function LogIn({ agent, small, onEnd }: { agent: AgentInfo; small?: boolean; onEnd(): void }) {
  const [wanted, setWanted] = useState<{ sandbox: boolean }>();
  function close() {
    setWanted(undefined);
    onEnd();
  }
  const trigger = (
    <Button look={agent.loggedIn === false ? "plain" : "quiet"} small={small}>
      Log in
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        <MenuItem onSelect={() => setWanted({ sandbox: false })}>Outside the sandbox…</MenuItem>
        <MenuItem onSelect={() => setWanted({ sandbox: true })}>In the sandbox…</MenuItem>
      </Menu>
      {wanted && <Login agent={agent} sandbox={wanted.sandbox} onClose={close} />}
    </>
  );
}
