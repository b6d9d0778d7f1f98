// Every promise settles, and no failure costs a model.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOSTS } from "./support/hosts.js";

function assertFailed(outcome, code, message) {
  assert.deepEqual([outcome.name, outcome.code], ["TabfitError", code], outcome.message);
  assert.match(outcome.message, message);
}

/** Breaks an engine that holds a model and a data set, and is in the middle of a run. */
async function breakDuringRun(t, { fault, worker }) {
  // Rust reads the clock on every thread, and leaves the first bytes of its memory unused. So once
  // it is armed, a helper can stall at the clock, and panic if that holds up the coordinator's job.
  const panicInJob = (exports, memory) => {
    const [beats, armed] = [8, 12].map((at) => new Int32Array(memory.buffer, at, 1));
    const now = performance.now.bind(performance);
    let onClock = () => Atomics.add(beats, 0, 1);
    performance.now = () => {
      onClock();
      return now();
    };
    const beatsAfterWait = () => {
      Atomics.wait(armed, 0, 1, 40);
      return Atomics.load(beats, 0);
    };
    const stall = () => {
      if (!Atomics.load(armed, 0)) return;
      const [first, second] = [beatsAfterWait(), beatsAfterWait()];
      if (first === second) exports.startPool(1);
    };
    return {
      joinPool() {
        onClock = stall;
        exports.joinPool();
      },
    };
  };
  const workerUrl = fault === "helperPanic" ? await t.workerWithExports(panicInJob) : undefined;
  t.configure({ workerUrl });
  let memory;
  t.tamperWithMessages((message) => {
    memory ??= message.shared?.memory;
  });
  const rows = t.customers(200);
  const options = { target: "churned", algorithm: "gbdt", iterations: 5, seed: 1 };
  const model = await t.train(rows, options);
  const before = [...(await model.predictProba(rows))];
  const data = await t.readData(t.matrix(200_000, 10));
  const { run } = await t.startEndlessRun(t.train, data);

  if (fault === "death") t.workers[worker].terminate();
  // Rust panics when its pool is started twice, and when it is sent an array that it did not expect.
  if (fault === "helperPanic") Atomics.store(new Int32Array(memory.buffer, 12, 1), 0, 1);
  if (fault === "panic") {
    t.tamperWithMessages((message) => message.args?.manifest?.arrays?.splice(0));
    t.outcome(t.readData(t.matrix(10, 2)));
  }
  return {
    run: await t.outcome(run),
    data: await t.outcome(data.preview()),
    before,
    after: [...(await model.predictProba(rows))],
    retrained: [...(await (await t.train(rows, options)).predictProba(rows))],
  };
}

for (const host of HOSTS) {
  describe(host.name, () => {
    const faults = [
      ["the worker dies", { fault: "death", worker: 0 }, "workerFailed", /ended unexpectedly/],
      ["the worker panics", { fault: "panic" }, "crashed", /every array is announced/],
    ];
    if (host.threads > 1) {
      faults.push(
        ["a pool thread dies", { fault: "death", worker: 1 }, "workerFailed", /ended unexpectedly/],
        [
          "a thread panics within a job",
          { fault: "helperPanic" },
          "crashed",
          /pool is started once/,
        ],
      );
    }
    for (const [name, fault, code, message] of faults) {
      test(`when ${name}, calls reject, models work and the engine is renewed`, async () => {
        const seen = await host.run(breakDuringRun, fault);
        assertFailed(seen.run, code, message);
        assertFailed(seen.data, "dataLost", /Read the data again/);
        assert.deepEqual(seen.after, seen.before);
        assert.deepEqual(seen.retrained, seen.before);
      });
    }

    test("exhausted memory is named, whichever allocation meets it", async () => {
      const seen = await host.run(async (t) => {
        // Takes all but 48 MiB of the 4 GiB. The pages are never touched, so they cost nothing.
        const crowd = (_, memory) => {
          const spare = 65_536 - 768 - memory.buffer.byteLength / 65_536;
          if (spare > 0) memory.grow(spare);
        };
        t.configure({ workerUrl: await t.workerWithExports(crowd) });
        const rows = t.customers(200);
        const model = await t.train(rows, { target: "churned", algorithm: "gbdt" });
        const before = await model.predict(rows);
        const largeModel = new Uint8Array(100_000_000);
        largeModel.set(await model.save());
        const failures = [
          await t.outcome(t.readData(t.matrix(2_000_000, 10))),
          await t.outcome(t.train(t.matrix(1_800_000, 2), { algorithm: "gbdt" })),
          await t.outcome(t.readData(`a,b\n${"1.5,2.25\n".repeat(8_000_000)}`)),
          await t.outcome(t.loadModel(largeModel)),
        ];
        return { failures, before, after: await model.predict(rows) };
      });
      for (const failure of seen.failures) assertFailed(failure, "outOfMemory", /fewer rows/);
      assert.deepEqual(seen.after, seen.before);
    });

    test("a worker that cannot start is reported, and the next call tries again", async () => {
      const seen = await host.run(async (t) => {
        t.configure({ workerUrl: t.scriptUrl("throw new Error('no luck')") });
        const broken = await t.outcome(t.runtimeInfo());

        // The wait for a silent worker is counted in ticks, which can be hurried.
        const { setInterval } = globalThis;
        globalThis.setInterval = (tick) => setInterval(tick, 1);
        t.configure({ workerUrl: t.scriptUrl("setInterval(() => {}, 1000)") });
        const silent = await t.outcome(t.runtimeInfo());
        globalThis.setInterval = setInterval;

        t.configure({ workerUrl: await t.workerAfter(() => {}) });
        t.tamperWithMessages((message) => Object.assign(message, { buildId: "older" }));
        const stale = await t.outcome(t.runtimeInfo());
        t.tamperWithMessages(() => {});
        return { broken, silent, stale, sound: await t.outcome(t.runtimeInfo()) };
      });
      assertFailed(seen.broken, "workerFailed", /no luck/);
      assertFailed(seen.silent, "workerFailed", /did not start/);
      assertFailed(seen.stale, "workerFailed", /another version/);
      assert.equal(seen.sound.code, "resolved");
    });

    if (host.threads === 1) return;

    test("a device that refuses a large shared memory keeps its threads in a smaller one", async () => {
      const seen = await host.run(async (t) => {
        const phone = () => {
          WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
            construct(Memory, [limits]) {
              if (limits.maximum > 4096) throw new RangeError("Out of memory");
              return new Memory(limits);
            },
          });
        };
        t.configure({ workerUrl: await t.workerAfter(phone) });
        const { stopReason } = await t.train(t.matrix(500, 2), { algorithm: "gbdt" });
        const large = await t.outcome(t.readData({ dense: new Float32Array(8e7), cols: 10 }));
        return { ...(await t.runtimeInfo()), stopReason, large };
      });
      assert.deepEqual([seen.threads, seen.note, seen.stopReason], [2, undefined, "iterations"]);
      assertFailed(seen.large, "outOfMemory", /only 256 MiB/);
    });

    const fallbacks = {
      "did not start": `() => (globalThis.parentPort ?? self).addEventListener("message", ({ data }) => {
        if (data.type === "help") WebAssembly.Instance = function () { throw "no more threads"; };
      })`,
      "refused the shared memory": `() => {
        WebAssembly.Memory = function () { throw new RangeError("could not allocate memory"); };
      }`,
    };
    for (const [note, prelude] of Object.entries(fallbacks)) {
      test(`one thread does the work when the note says "${note}"`, async () => {
        const seen = await host.run(async (t, prelude) => {
          t.configure({ threads: 3, workerUrl: await t.workerAfter(prelude) });
          const model = await t.train(t.matrix(500, 2), { algorithm: "gbdt" });
          return { ...(await t.runtimeInfo()), stopReason: model.stopReason };
        }, prelude);
        assert.deepEqual([seen.threads, seen.stopReason], [1, "iterations"]);
        assert.match(seen.note, new RegExp(note));
      });
    }
  });
}
