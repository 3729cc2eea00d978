import { createCssVariablesTheme, createHighlighterCore, type LanguageInput } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import type { Job, Outcome } from "./highlight";

const grammars: Record<string, LanguageInput> = {
  bash: () => import("shiki/dist/langs/bash.mjs"),
  c: () => import("shiki/dist/langs/c.mjs"),
  csharp: () => import("shiki/dist/langs/csharp.mjs"),
  css: () => import("shiki/dist/langs/css.mjs"),
  diff: () => import("shiki/dist/langs/diff.mjs"),
  dockerfile: () => import("shiki/dist/langs/dockerfile.mjs"),
  go: () => import("shiki/dist/langs/go.mjs"),
  html: () => import("shiki/dist/langs/html.mjs"),
  java: () => import("shiki/dist/langs/java.mjs"),
  json: () => import("shiki/dist/langs/json.mjs"),
  kotlin: () => import("shiki/dist/langs/kotlin.mjs"),
  make: () => import("shiki/dist/langs/make.mjs"),
  markdown: () => import("shiki/dist/langs/markdown.mjs"),
  python: () => import("shiki/dist/langs/python.mjs"),
  rust: () => import("shiki/dist/langs/rust.mjs"),
  sql: () => import("shiki/dist/langs/sql.mjs"),
  swift: () => import("shiki/dist/langs/swift.mjs"),
  toml: () => import("shiki/dist/langs/toml.mjs"),
  tsx: () => import("shiki/dist/langs/tsx.mjs"),
  typescript: () => import("shiki/dist/langs/typescript.mjs"),
  xml: () => import("shiki/dist/langs/xml.mjs"),
  yaml: () => import("shiki/dist/langs/yaml.mjs"),
};

const aliases: Record<string, string> = {
  "c++": "c",
  cpp: "c",
  cs: "csharp",
  golang: "go",
  h: "c",
  htm: "html",
  kt: "kotlin",
  mjs: "tsx",
  svg: "xml",
  javascript: "tsx",
  js: "tsx",
  jsonc: "json",
  jsx: "tsx",
  makefile: "make",
  md: "markdown",
  py: "python",
  rs: "rust",
  sh: "bash",
  shell: "bash",
  ts: "typescript",
  yml: "yaml",
  zsh: "bash",
};

const theme = createCssVariablesTheme();
const highlighter = createHighlighterCore({
  themes: [theme],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

async function tokenize({ code, language }: Job) {
  const lang = aliases[language] ?? language;
  const grammar = grammars[lang];
  if (!grammar) return undefined;
  const shiki = await highlighter;
  await shiki.loadLanguage(grammar);
  return shiki.codeToTokensBase(code, { lang, theme: theme.name }).flat();
}

addEventListener("message", async ({ data }: MessageEvent<Job>) => {
  postMessage({ id: data.id, tokens: await tokenize(data).catch(() => undefined) } satisfies Outcome);
});
