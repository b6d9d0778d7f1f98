/** A progress bar; without a share, one that only shows work going on. */
export function Progress({ label, share }: { label: string; share?: number }) {
  // A bar that has once had a value cannot be made to forget it, hence the keys.
  return share === undefined ? (
    <progress key="endless" aria-label={label} />
  ) : (
    <progress key="measured" aria-label={label} value={share} />
  );
}
