import { computed } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { focus } from "../../state/comparison";
import { failures, job } from "../../state/training";
import { reveal, Section } from "../common/Section";
import { Curves } from "./Curves";
import { RunTable } from "./RunTable";

const hasRuns = computed(() => !!focus.value);
const underWay = computed(() => !!job.value?.progress || !!job.value?.turn);

export function ConvergenceSection() {
  // Not before the first progress, so that a refused run leaves its message in view.
  useEffect(() => {
    if (underWay.value && failures.value.length === 0) reveal("Convergence");
  }, [underWay.value]);
  if (!hasRuns.value) {
    return (
      <Section
        step="Convergence"
        awaiting="Watch the loss fall, and compare one run with another."
      />
    );
  }
  return (
    <Section step="Convergence">
      <Curves />
      <RunTable />
    </Section>
  );
}
