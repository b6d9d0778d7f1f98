import { TabfitError } from "tabfit";

/** An error or a warning, as the page shows it. */
export interface Problem {
  message: string;
  code?: string;
  /** The option that settles it. */
  option?: string;
  columns?: string[];
}

export function toProblem(error: unknown): Problem {
  if (error instanceof TabfitError) {
    const { message, code, option, column } = error;
    return { message, code, option, columns: typeof column === "string" ? [column] : undefined };
  }
  return { message: error instanceof Error ? error.message : String(error) };
}
