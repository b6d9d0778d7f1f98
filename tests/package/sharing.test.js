// Calls share one engine: they can be cancelled, run at once, and give their memory back.

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { describe, test } from "node:test";
import { train } from "tabfit";
import { HOSTS } from "./support/hosts.js";

test("an aborted Node stream is destroyed, whether or not reading has begun", async () => {
  for (const hasBegun of [true, false]) {
    const [stream, abort] = [new Readable({ read() {} }), new AbortController()];
    stream.push("a,b\n1,2\n");
    const read = { onProgress: () => abort.abort("enough") };
    const run = train(stream, { target: "b", signal: abort.signal, read });
    if (!hasBegun) abort.abort("enough");
    assert.equal(await run.catch((reason) => reason), "enough");
    assert.ok(stream.destroyed);
  }
});

for (const host of HOSTS) {
  describe(host.name, () => {
    test("`signal` ends reading and training with its own reason", async () => {
      const seen = await host.run(async (t) => {
        const reasonOf = (promise) => promise.catch((reason) => reason);
        const training = new AbortController();
        const { signal } = training;
        const { run } = await t.startEndlessRun(t.train, t.matrix(20_000, 10), { signal });
        training.abort("enough");
        const reasons = [await reasonOf(run), await reasonOf(t.readData("a,b\n1,2\n", { signal }))];

        const lines = new TextEncoder().encode("1,2\n".repeat(100_000));
        const endless = (stream) => stream.enqueue(lines);
        for (const source of [{ pull: endless }, { start: endless }]) {
          const reading = new AbortController();
          const cancelled = new Promise((cancel) => Object.assign(source, { cancel }));
          const options = { signal: reading.signal, onProgress: () => reading.abort("seen") };
          reasons.push(await reasonOf(t.readData(new ReadableStream(source), options)));
          await cancelled;
        }
        return { reasons, rows: (await t.readData(t.customers(9))).rows };
      });
      assert.deepEqual(seen, { reasons: ["enough", "enough", "seen", "seen"], rows: 9 });
    });

    test("other calls finish during a long run, which `stop` ends with a model", async () => {
      const seen = await host.run(async (t) => {
        const rows = t.customers(2000);
        const score = async (algorithm) => {
          const model = await t.train(rows, { target: "churned", algorithm, seed: 1 });
          return t.sha256(await model.predictProba(rows));
        };
        const algorithms = ["gbdt", "goss", "cd", "cg"];
        const inTurn = [];
        for (const algorithm of algorithms) inTurn.push(await score(algorithm));

        const stop = new AbortController();
        const data = await t.readData(t.matrix(20_000, 10));
        const { run } = await t.startEndlessRun(t.train, data, { stop: stop.signal });
        data.dispose();
        const atOnce = await Promise.all(algorithms.map(score));
        stop.abort();
        return { inTurn, atOnce, stopReason: (await run).stopReason };
      });
      assert.deepEqual(seen.atOnce, seen.inTurn);
      assert.equal(seen.stopReason, "stopped");
    });

    test("`stop` and `timeLimit` end the wait for a stalled stream, and cancel it", async () => {
      const seen = await host.run(async (t) => {
        const outcomes = [];
        for (const limit of [{ timeLimit: 0.1 }, { stop: AbortSignal.abort() }]) {
          const source = { start: (stream) => stream.enqueue(t.toCsv(t.customers(50))) };
          const cancelled = new Promise((cancel) => Object.assign(source, { cancel }));
          const run = t.train(new ReadableStream(source), { target: "churned", ...limit });
          outcomes.push(await run.catch(({ code, option }) => [code, option]));
          await cancelled;
        }
        return outcomes;
      });
      assert.deepEqual(seen, [
        ["stopped", "timeLimit"],
        ["stopped", "stop"],
      ]);
    });

    test("an async `onProgress` that rejects, even just after the end, rejects the call", async () => {
      const seen = await host.run(async (t) => {
        const onProgress = async () => {
          await new Promise((later) => setTimeout(later, 20));
          throw "no room to log";
        };
        const data = t.matrix(100, 2);
        const calls = [
          t.train(data, { algorithm: "gbdt", iterations: 1_000_000, onProgress }),
          t.train(data, { algorithm: "gbdt", iterations: 2, onProgress }),
          t.readData("a,b\n1,2\n", { onProgress }),
        ];
        const reasons = await Promise.all(calls.map((call) => call.catch((reason) => reason)));
        const circular = t.train(data, { algorithm: "gbdt", onProgress: () => circular });
        return [...reasons, (await circular).stopReason];
      });
      assert.deepEqual(seen, [...Array(3).fill("no room to log"), "iterations"]);
    });

    test("thirty small models in turn go to the worker once, and large ones make room", async () => {
      const seen = await host.run(async (t) => {
        const rows = t.customers(50);
        const saved = await (await t.train(rows, { target: "churned", algorithm: "cd" })).save();
        let sent = 0;
        t.tamperWithMessages(({ type }) => {
          sent += type === "model";
        });
        const models = await Promise.all(Array.from({ length: 30 }, () => t.loadModel(saved)));
        const sentAfterUse = async () => {
          for (const model of models) await model.predict(rows);
          return sent;
        };
        const before = [await sentAfterUse(), await sentAfterUse()];
        const large = new Uint8Array(128 << 20);
        large.set(saved);
        await t.outcome(t.loadModel(large));
        return [...before, await sentAfterUse()];
      });
      assert.deepEqual(seen, [30, 30, 61]);
    });

    test("two hundred rounds of read, train and dispose leave memory flat", async () => {
      const memory = await host.run(async (t) => {
        const csv = t.toCsv(t.customers(10_000));
        const sizes = [];
        for (let round = 0; round < 200; round++) {
          const data = await t.readData(csv);
          const algorithm = round % 2 ? "gbdt" : "cg";
          await t.train(data, { target: "churned", algorithm, iterations: 2 });
          await t.outcome(t.train(data, { target: "absent" }));
          data.dispose();
          sizes.push((await t.runtimeInfo()).memory);
        }
        return sizes;
      });
      assert.equal(memory[199], memory[20]);
    });

    test("cancelled runs and forgotten data sets give their memory back", async () => {
      const memory = await host.run(async (t) => {
        const data = t.matrix(50_000, 20);
        const sizes = [];
        for (let round = 0; round < 16; round++) {
          const abort = new AbortController();
          await t.startEndlessRun(t.train, await t.readData(data), { signal: abort.signal });
          abort.abort();
          await t.runtimeInfo();
          globalThis.gc();
          sizes.push((await t.runtimeInfo()).memory);
        }
        return sizes;
      });
      // Each round's table is 4 MB. Collection may lag by a round or two, but not by twelve.
      assert.ok(memory[15] - memory[3] < 24e6, `${memory}`);
    });
  });
}
