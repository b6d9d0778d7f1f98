import { ConvergenceSection } from "./convergence/ConvergenceSection";
import { DataSection } from "./data/DataSection";
import { DropAnywhere } from "./data/DropAnywhere";
import { Header } from "./Header";
import { Notices } from "./Notices";
import { ResultsSection } from "./results/ResultsSection";
import { TrainSection } from "./train/TrainSection";
import { UseSection } from "./use/UseSection";

export function App() {
  return (
    <>
      <Header />
      <main>
        <DataSection />
        <TrainSection />
        <ConvergenceSection />
        <ResultsSection />
        <UseSection />
      </main>
      <DropAnywhere />
      <Notices />
    </>
  );
}
