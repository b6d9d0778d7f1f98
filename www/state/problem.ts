import { TabfitError } from "tabfit";

/** An error or a warning, as the page shows it. */
export interface Problem {
  message: string;
  code?: string;
  /** The option that settles it. */
  option?: string;
  columns?: string[];
}

/** A browser reads a chosen file only while it stays as it was, and words its refusal obscurely. */
export const FILE_CHANGED: Problem = {
  code: "fileChanged",
  message: "The file has been changed, moved or deleted since you chose it. Choose it again.",
};

export function toProblem(error: unknown): Problem {
  if (error instanceof TabfitError) {
    const { message, code, option, column, cause } = error;
    if (code === "invalidSource" && cause) return FILE_CHANGED;
    return { message, code, option, columns: typeof column === "string" ? [column] : undefined };
  }
  return { message: error instanceof Error ? error.message : String(error) };
}
