import assert from "node:assert/strict";
import { TabfitError } from "tabfit";

/** Asserts that a promise rejects with this code and message, and gives the error. */
export async function refused(promise, code, message = /./) {
  const error = await promise.then(
    () => assert.fail(`It resolved, and did not fail with ${code}.`),
    (thrown) => thrown,
  );
  assert.ok(error instanceof TabfitError, error?.stack);
  assert.equal(error.code, code, error.message);
  assert.match(error.message, message);
  return error;
}
