import { gzipSync } from "node:zlib";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

// The hub sends its policy as a header. The window's asset server sends none, so the page carries
// the same one, widened only to reach a hub on loopback.
const policy = [
  "default-src 'self'",
  "img-src 'self' blob: data:",
  "style-src 'self' 'unsafe-inline'",
  "connect-src 'self' ws://127.0.0.1:* http://127.0.0.1:*",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: policy }, injectTo: "head-prepend" },
  ],
};

// A service worker governs only what lies below its own address, which must also stay the same.
const serviceWorker: Plugin = {
  name: "service-worker",
  apply: "build",
  buildStart() {
    this.emitFile({ type: "chunk", id: "src/phone/worker/worker.ts", fileName: "worker.js" });
  },
};

const mostFirstLoad = 300_000;

const firstLoadBudget: Plugin = {
  name: "first-load-budget",
  generateBundle(_, bundle) {
    const scripts = Object.values(bundle).filter((file) => file.type === "chunk");
    const first = new Set(scripts.filter(({ isEntry }) => isEntry));
    for (const { imports } of first) for (const one of scripts) if (imports.includes(one.fileName)) first.add(one);
    const bytes = [...first].reduce((sum, { code }) => sum + gzipSync(code).length, 0);
    const fact = `The first load takes ${bytes} bytes of gzipped script, of at most ${mostFirstLoad}.`;
    if (bytes > mostFirstLoad) this.error(`${fact} Put a page behind later(), in ui/later.tsx.`);
    this.info(fact);
  },
};

export default defineConfig({
  plugins: [react(), tailwind(), contentSecurityPolicy, serviceWorker, firstLoadBudget],
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 900, reportCompressedSize: false },
  worker: { format: "es" },
  test: { include: ["src/**/*.test.ts"] },
});
