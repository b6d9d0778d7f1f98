import type { Failure } from "../errors.js";
import type { FromWorker, Ready, Reply, StartupStep } from "../protocol.js";
import { type Host, type HostWorker, workerFailure } from "./host.js";

/** How long a worker may take to give its first answer, and each later one while it starts. */
const GREETING_SECONDS = 10;
const STEP_SECONDS = 60;

/** One worker, from the caller's side. */
export class Thread {
  /** Hears of a failure that no step of starting was waiting for. */
  onFailure: (failure: Failure) => void = () => {};
  onReply: (reply: Reply) => void = () => {};
  readonly worker: HostWorker;
  readonly #host: Host;
  #step?: { resolve(ready: Ready): void; reject(failure: Failure): void };
  #failure?: Failure;

  constructor(host: Host) {
    this.#host = host;
    this.worker = host.spawn({
      failure: (failure) => this.#fail(failure),
      message: (message: FromWorker) => {
        if (message.type === "failed") this.#fail(message.failure);
        else if (message.type === "ready") this.#step?.resolve(message);
        else this.onReply(message);
      },
    });
  }

  /** Waits until the worker's script runs, and from then on watches for its death. */
  async greet(): Promise<void> {
    const { locks } = this.#host;
    const lock = locks && `tabfit ${crypto.randomUUID()}`;
    const { locked } = await this.ask({ type: "greet", buildId: BUILD_ID, lock });
    if (locked && lock) locks.request(lock, () => this.#fail(workerFailure("ended unexpectedly")));
  }

  /** Takes the worker through a step of starting. Rejects with a `Failure`. */
  async ask(step: StartupStep): Promise<Ready> {
    if (this.#failure) throw this.#failure;
    const seconds = step.type === "greet" ? GREETING_SECONDS : STEP_SECONDS;
    // Counting ticks, not time, forgives a caller's thread that was blocked or asleep meanwhile.
    let ticks = 0;
    const clock = setInterval(() => {
      if (++ticks >= seconds) this.#fail(workerFailure(`did not start within ${seconds} seconds`));
    }, 1000);
    try {
      return await new Promise((resolve, reject) => {
        this.#step = { resolve, reject };
        this.worker.post(step);
      });
    } finally {
      clearInterval(clock);
      this.#step = undefined;
    }
  }

  close(): void {
    this.onFailure = () => {};
    this.#fail(workerFailure("was closed"));
  }

  #fail(failure: Failure): void {
    if (this.#failure) return;
    this.#failure = failure;
    this.worker.terminate();
    if (this.#step) this.#step.reject(failure);
    else this.onFailure(failure);
  }
}
