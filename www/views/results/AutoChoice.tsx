import type { AutoReport } from "tabfit";
import { figure, percent } from "../../text/format";

export function AutoChoice({ report }: { report: AutoReport }) {
  return (
    <div class="panel">
      <h3>What auto chose</h3>
      <p class="hint">{report.summary}</p>
      <table class="list" aria-label="Models that auto tried">
        <thead>
          <tr>
            <th scope="col">Model</th>
            <th scope="col" class="number">
              Loss
            </th>
            <th scope="col" class="number">
              Share
            </th>
          </tr>
        </thead>
        <tbody>
          {report.members.map(({ name, loss, weight }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td class="number">{figure(loss)}</td>
              <td class="number">{percent(weight)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
