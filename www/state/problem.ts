import { TabfitError } from "tabfit";

/** An error or a warning, as the page shows it. */
export interface Problem {
  message: string;
  code?: string;
  /** The option that settles it. */
  option?: string;
  columns?: string[];
  /** The sheets to choose from, if that is all that is wanted. */
  sheets?: SheetChoice;
}

export interface SheetChoice {
  names: string[];
  likeliest: string;
}

/** Work cannot start until the user has chosen a sheet. */
export class SheetNeeded extends Error {
  readonly sheets: SheetChoice;

  constructor(sheets: SheetChoice) {
    super("Which of its sheets has the new rows?");
    this.sheets = sheets;
  }
}

/** A browser reads a chosen file only while it stays as it was, and words its refusal obscurely. */
export const FILE_CHANGED: Problem = {
  code: "fileChanged",
  message: "The file has been changed, moved or deleted since you chose it. Choose it again.",
};

export function toProblem(error: unknown): Problem {
  if (error instanceof SheetNeeded) return { message: error.message, sheets: error.sheets };
  if (error instanceof TabfitError) {
    const { message, code, option, column, cause } = error;
    if (code === "invalidSource" && cause) return FILE_CHANGED;
    return { message, code, option, columns: typeof column === "string" ? [column] : undefined };
  }
  return { message: error instanceof Error ? error.message : String(error) };
}
