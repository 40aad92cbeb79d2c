// Starts deconv, and Chromium to look at its page. $DECONV is the binary, and
// $CHROMIUM the browser, unless that is "chromium" on the path.

import { execFileSync, spawn } from "node:child_process";
import { chromium } from "playwright-core";

export function openBrowser() {
  const executablePath = process.env.CHROMIUM || execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export const deconv = process.env.DECONV || "deconv";

/**
 * Runs a command with --http, and waits until it says where its page is.
 * @param {string[]} args
 * @param {string} port
 */
export async function serve(args, port = "0") {
  const program = spawn(deconv, [...args, "--http", port], { stdio: ["pipe", "ignore", "pipe"] });
  program.stdin.on("error", () => {}).write(Buffer.alloc(4096)); // A pipe is opened only once it has data.
  const ended = new Promise((resolve) => program.on("close", resolve));
  let said = "";
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    program.on("error", reject);
    ended.then(() => reject(new Error(said)));
    program.stderr.on("data", (text) => {
      said += text;
      const found = /(http:\S+)\n/.exec(said);
      if (found) resolve(found[1]);
    });
  });
  const kill = () => {
    program.kill("SIGKILL");
    return ended;
  };
  return { url, kill, ended, input: program.stdin };
}
