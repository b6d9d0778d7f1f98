import { signal } from "@preact/signals";
import { type RuntimeInfo, runtimeInfo } from "tabfit";
import { notify } from "./notices";
import { toProblem } from "./problem";

export const runtime = signal<RuntimeInfo | undefined>(undefined);

export async function startEngine(): Promise<void> {
  try {
    runtime.value = await runtimeInfo();
  } catch (error) {
    const action = { label: "Try again", run: startEngine };
    notify({ topic: "engine", message: toProblem(error).message, action });
  }
}
