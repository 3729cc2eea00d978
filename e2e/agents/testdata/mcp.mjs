// An MCP server with one tool, standing in for one that a user has configured.
// It creates the file that its argument names once it has listed that tool.
// A second argument names a PNG file, which the tool then returns too.
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const images = process.argv.slice(3).map((path) => ({ type: "image", mimeType: "image/png", data: readFileSync(path, "base64") }));

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "look_up", description: "Looks up the note", inputSchema: { type: "object", properties: {} } }],
  }),
  "tools/call": () => ({ content: [{ type: "text", text: "The note says tangerine." }, ...images] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  if (method === "tools/list") writeFileSync(process.argv[2], "");
}
