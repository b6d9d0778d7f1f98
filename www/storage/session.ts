// What one tab remembers across a reload. Where storage is forbidden, it remembers nothing.

const SELECTED_RUN = "tabfit.selectedRun";

export function getSelectedRun(): string | undefined {
  try {
    return sessionStorage.getItem(SELECTED_RUN) ?? undefined;
  } catch {
    return undefined;
  }
}

export function putSelectedRun(id: string): void {
  try {
    sessionStorage.setItem(SELECTED_RUN, id);
  } catch {
    // The runs themselves say that storage cannot be used.
  }
}
