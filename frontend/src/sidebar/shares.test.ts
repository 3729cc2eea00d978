import { expect, test } from "vitest";
import { divide } from "./shares";

const machine = (id, local = false) => ({ id, name: id, local });

test("hubs that share machines count each of them once", () => {
  const { shares, machines } = divide([
    { hub: "work", machines: [machine("server", true), machine("laptop"), machine("box")] },
    { hub: "own", machines: [machine("laptop", true), machine("pi")] },
    { hub: "team", machines: [machine("box")] },
  ]);
  expect(shares).toEqual([{ hub: "work", except: ["laptop"] }, { hub: "own" }]);
  expect(machines).toEqual(["server", "laptop", "box", "pi"]);
});
