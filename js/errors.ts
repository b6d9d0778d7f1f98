import type { ErrorDetails } from "./generated/options.js";
import type { TabfitErrorCode } from "./types.js";

/** An error as Rust throws it, and as it crosses between threads. */
export interface Failure extends Omit<ErrorDetails, "code"> {
  code: TabfitErrorCode;
}

/** Why a call failed. The message names the cause and the remedy. */
export class TabfitError extends Error {
  override readonly name = "TabfitError";
  /** The kind of error. Codes are stable; messages are not. */
  declare readonly code: TabfitErrorCode;
  /** The line of the file at fault, from 1. */
  declare readonly line?: number;
  /** The name of a table's column, or the position within a line of text, from 1. */
  declare readonly column?: string | number;
  /** The option that settles it. */
  declare readonly option?: string;

  constructor({ message, ...details }: Failure, options?: { cause?: unknown }) {
    super(message, options);
    Object.assign(this, details);
  }
}

/** Whether this is a refusal, rather than a trap or a fault in our own code. */
export function isFailure(thrown: unknown): thrown is Failure {
  return typeof thrown === "object" && !(thrown instanceof Error) && "code" in Object(thrown);
}

export function reasonOf(thrown: unknown): string {
  return String(thrown instanceof Error ? thrown.message : thrown).replace(/\.$/, "");
}

/** @internal */
export function invalidSource(message: string, cause?: unknown): TabfitError {
  return new TabfitError({ code: "invalidSource", message }, cause ? { cause } : undefined);
}

/** @internal */
export function invalidFile(message: string): Failure {
  return { code: "invalidSource", message };
}
