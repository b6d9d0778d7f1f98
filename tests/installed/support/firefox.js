// Firefox without a debugger, under which it sometimes fails to start workers.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";

/** Opens a page, and gives the JSON that it posts to the address in its `inbox` parameter. */
export async function resultInFirefox(firefox, url) {
  const inbox = createServer();
  await once(inbox.listen(0, "127.0.0.1"), "listening");
  const profile = await mkdtemp(join(tmpdir(), "tabfit-firefox-"));
  // Without names, a new profile cannot reach its maker's services.
  await writeFile(join(profile, "user.js"), 'user_pref("network.dns.disabled", true);\n');

  const page = `${url}?inbox=http://127.0.0.1:${inbox.address().port}/`;
  const flags = ["--headless", "--no-remote", "--profile", profile, page];
  const browser = spawn(firefox, flags, { stdio: "ignore", timeout: 180_000 });
  const ended = once(browser, "exit");
  try {
    const posted = once(inbox, "request").then(([request]) => json(request));
    return await Promise.race([posted, ended.then(() => "Firefox ended without a result.")]);
  } finally {
    browser.kill();
    await ended;
    inbox.close().closeAllConnections();
    await rm(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
