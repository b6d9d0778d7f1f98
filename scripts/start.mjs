// `npm start`: builds the package and the page, then serves the page.

import { buildPackage, buildSite } from "./builds.mjs";
import { site } from "./paths.mjs";
import { main, ScriptError } from "./run.mjs";
import { installDependencies } from "./setup.mjs";

await main(async () => {
  const port = Number(process.env.PORT || 8080);
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new ScriptError(`PORT must be a number up to 65535, but is "${process.env.PORT}".`);
  }
  await installDependencies();
  await buildPackage();
  await buildSite();

  const { serve } = await import("./serve.mjs");
  const { url } = await serve(site, { port }).catch((error) => {
    throw new ScriptError(`Port ${port} cannot be used (${error.code}). Set PORT to another.`);
  });
  console.log(`tabfit is at ${url}`);
});
