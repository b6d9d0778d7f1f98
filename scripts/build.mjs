// Builds the package into dist/, and reports its size.
//
//   node scripts/build.mjs                    the package, as released
//   node scripts/build.mjs --site             the page too, into site/
//   node scripts/build.mjs --profile threads  only the named wasm builds, with their functions' names
//   node scripts/build.mjs --quick threads    the same sooner, but larger and a little slower
//   node scripts/build.mjs --quick            only the JavaScript
//
// The last three reuse what js/generated/ holds of the other wasm builds.

import { parseArgs } from "node:util";
import { buildPackage, buildSite } from "./builds.mjs";
import { main, ScriptError } from "./run.mjs";
import { installDependencies } from "./setup.mjs";
import { reportSizes } from "./sizes.mjs";
import { ALL_BUILDS } from "./wasm.mjs";

await main(async () => {
  const { values, positionals } = parseArgs({
    options: {
      quick: { type: "boolean" },
      profile: { type: "boolean" },
      site: { type: "boolean" },
    },
    allowPositionals: true,
  });
  const builds = ALL_BUILDS.filter((build) => positionals.includes(build));
  if (builds.length < positionals.length) {
    throw new ScriptError(`The wasm builds are ${ALL_BUILDS.join(", ")}.`);
  }
  if (values.quick) return buildPackage({ builds, mode: "quick" });
  if (values.profile) return buildPackage({ builds, mode: "profile" });
  await installDependencies();
  await buildPackage();
  await reportSizes();
  if (values.site) await buildSite();
});
