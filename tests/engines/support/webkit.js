// WebKitGTK on a virtual screen, driven through its WebDriver.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts WebKit for one test. Gives `run(url, script, input)`, which calls `script` in that page. */
export async function launchWebKit(t, driver, { sharedArrayBuffer }) {
  const port = await freePort();
  const env = { ...process.env, JSC_useSharedArrayBuffer: sharedArrayBuffer ? "1" : "0" };
  // A group of its own, so that the screen, the driver and the browser end together.
  const child = spawn("xvfb-run", ["-a", driver, `--port=${port}`], {
    env,
    detached: true,
    stdio: "ignore",
  });
  t.after(() => process.kill(-child.pid));

  async function command(path, body) {
    const request = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, request);
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`);
    return value;
  }
  while (!(await command("status").catch(() => false))) {
    if (child.exitCode !== null) throw new Error("WebKit's driver did not start.");
    await sleep(100);
  }
  const capabilities = { alwaysMatch: { timeouts: { script: 280_000 } } };
  const session = `session/${(await command("session", { capabilities })).sessionId}`;
  return async (url, script, input = null) => {
    await command(`${session}/url`, { url });
    const call = `return Promise.resolve((${script})(arguments[0])).then(JSON.stringify)`;
    return JSON.parse(await command(`${session}/execute/sync`, { script: call, args: [input] }));
  };
}
