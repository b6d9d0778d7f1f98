import { deciding } from "../../state/decision";
import { modelOf } from "../../state/runs";
import type { Run } from "../../storage/shapes";
import { useAsync } from "../common/hooks";

/** A run's model. While its threshold is changing, the former one stays and is `stale`. */
export function useModel(run: Run) {
  const { value, problem } = useAsync(async () => ({ run, model: await modelOf(run) }), [run]);
  return { model: value?.model, problem, stale: value?.run !== run || !!deciding.value };
}
