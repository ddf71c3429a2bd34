// Bundles the page into one file. That file is committed, so that building Reservo needs no Node.

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const MAX_BYTES = 100_000;
const OUTPUT = "dist/index.html";

function bundle(entry: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    target: "es2022",
  });
  return outputFiles.map((file) => file.text.trim()).join("");
}

const page = readFileSync("src/index.html", "utf8")
  .replace("<!-- style -->", () => `<style>${bundle("src/styles/index.css")}</style>`)
  .replace("<!-- script -->", () => `<script>${bundle("src/main.ts")}</script>`);

if (Buffer.byteLength(page) > MAX_BYTES) throw new Error(`The page is larger than ${MAX_BYTES} bytes`);
if (!process.argv.includes("--check")) writeFileSync(OUTPUT, page);
else if (readFileSync(OUTPUT, "utf8") !== page) throw new Error(`${OUTPUT} is stale. Run: npm run build`);
