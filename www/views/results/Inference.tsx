import type { Estimate, Model } from "tabfit";
import type { Loaded } from "../../state/data";
import { inferenceOf } from "../../state/effects";
import type { Run } from "../../storage/shapes";
import { figure } from "../../text/format";
import { rawScoreName, weightSign } from "../../text/scores";
import { Callout, Warnings } from "../common/Callout";
import { useAsync } from "../common/hooks";
import { Scroller } from "../common/Scroller";
import { TrainRemedy } from "../train/Remedy";
import { useAwaited } from "./Report";

const HEADINGS = ["Estimate", "Standard error", "p", "95% from", "to"];
const LEAST_P = 0.0001;

const pText = (p: number) => (p < LEAST_P ? `<${LEAST_P}` : figure(Number(p.toPrecision(2))));

function negated({ estimate, low, high, ...rest }: Estimate): Estimate {
  return { ...rest, estimate: -estimate, low: -high, high: -low };
}

/** The table of coefficients of an unpenalised linear model, on the data that it came from. */
export function Inference({ run, model, data }: { run: Run; model: Model; data: Loaded }) {
  const { value, problem, busy } = useAsync((signal) => inferenceOf(model, data, signal), [data]);
  useAwaited(busy);
  const rows = weightSign(model) > 0 ? value?.rows : value?.rows.map(negated);
  return (
    <div class="panel wide">
      <h3>Table of coefficients</h3>
      <p class="hint">
        Fitted to all rows of {data.file.name}, held-out ones too. A category is measured from its
        commonest level.
        {` The numbers add to ${model.classes ? `the log odds of “${model.positive}”` : rawScoreName(model)}.`}
      </p>
      {problem && (
        <Callout tone="note" message={problem.message}>
          <TrainRemedy problem={problem} run={run} />
        </Callout>
      )}
      {rows && (
        <Scroller label="Table of coefficients">
          <table class="list estimates">
            <thead>
              <tr>
                <th scope="col">Feature</th>
                {HEADINGS.map((heading) => (
                  <th key={heading} scope="col" class="number">
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map(({ feature, estimate, standardError, p, low, high }, index) => (
                <tr key={index}>
                  <th scope="row">{feature}</th>
                  <td class="number">{figure(estimate)}</td>
                  <td class="number">{figure(standardError)}</td>
                  <td class="number">{pText(p)}</td>
                  <td class="number">{figure(low)}</td>
                  <td class="number">{figure(high)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      )}
      <Warnings warnings={value?.warnings ?? []} />
    </div>
  );
}
