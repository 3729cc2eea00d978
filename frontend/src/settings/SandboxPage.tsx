import { useMachine } from "../hub/context";
import { SandboxLine } from "../machines/SandboxLine";
import { Part } from "../ui/Part";
import { ConfigPage } from "./Configured";
import { ListRow, Rows } from "./rows";

export function SandboxPage({ machineId }: { machineId?: string }) {
  return (
    <ConfigPage title="Sandbox" route={{ page: "sandbox", id: machineId }}>
      <Part
        title="What every sandbox also gets"
        about="An agent in the sandbox has its workspace and the system’s programs, and nothing of your home. Hosts are allowed by rules."
      >
        <Rows>
          <SelfTest />
          <ListRow name="sandbox.readable" label="Readable paths" example="~/sdk">
            Files or folders that it can read, such as a toolchain.
          </ListRow>
          <ListRow name="sandbox.writable" label="Writable paths" example="~/scratch">
            Files or folders that it can change too. What it leaves there may later run outside the sandbox.
          </ListRow>
          <ListRow name="sandbox.env" label="Variables" example="JAVA_HOME">
            The names of variables that it gets from the daemon’s environment.
          </ListRow>
        </Rows>
      </Part>
    </ConfigPage>
  );
}

function SelfTest() {
  const machine = useMachine();
  return machine && <SandboxLine machine={machine} />;
}
