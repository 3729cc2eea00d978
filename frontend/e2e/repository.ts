import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Daemon } from "./daemon";

export const css = (width: string) => `.cart .total {\n  ${width}\n  color: black;\n}\n`;

/** Makes the workspace a repository with a bare remote. */
export function repository({ home, workspace, bin }: Daemon) {
  for (const name of ["bash", "mv", "rm", "sleep"])
    symlinkSync(execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(), join(bin, name));
  const git = (...args: string[]) =>
    execFileSync(join(bin, "git"), args, { cwd: workspace, env: { HOME: home, PATH: bin }, encoding: "utf8" }).trim();
  function put(path: string, text: string, mode = 0o644) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text, { mode });
  }
  put("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  put("src/cart.css", css("width: 240px;"));
  put("notes.md", "Totals must wrap.\n");
  put(".gitignore", "*.log\n");
  const remote = join(home, "remote.git");
  git("init", "-q", "--bare", remote);
  git("init", "-qb", "main");
  git("add", ".");
  git("commit", "-qm", "First");
  git("remote", "add", "origin", remote);
  git("push", "-qu", "origin", "main");
  return { git, put, remote, read: (path: string) => readFileSync(join(workspace, path), "utf8") };
}
