import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Tools and intermediate files. Deleting it only costs time. */
export const cache = join(root, ".cache");

/** What the build derives from Rust for the TypeScript to import. */
export const generated = join(root, "js", "generated");

export const dist = join(root, "dist");

export const site = join(root, "site");
