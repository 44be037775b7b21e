import { defineConfig } from "vite";
import portside from "./porters/vite.js";

export default defineConfig({ plugins: [portside({ project: "." })] });
