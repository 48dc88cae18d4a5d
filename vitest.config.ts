import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const source = (path: string): string => fileURLToPath(new URL(`src/${path}`, import.meta.url));

const CORES = Math.min(availableParallelism(), 8);

/**
 * Files that are long come first, since a new machine has no timings to go by. So do those that start many programs or
 * match large patterns: both cost several times as much in a worker that has grown.
 */
const ORDER = [
  /todos\/display|src\/git|features\/hygiene|unsaved-work|todos\/home/,
  /test\/(process|promises\/(?!random)|live\/(hosts|topic|turns|forge))/,
  /random-orders|features\/(forge|goals)/,
  /./,
];

class CostlyFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => ORDER.findIndex((pattern) => pattern.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  resolve: {
    alias: [
      { find: /^tactful$/, replacement: source("index.ts") },
      { find: /^tactful\/testing$/, replacement: source("testing/index.ts") },
    ],
  },
  test: {
    sequence: { sequencer: CostlyFirst },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{src,test,examples}/**/*.test.{ts,tsx}"],
          exclude: ["test/live/**"],
          maxWorkers: CORES + 1,
          // Loading the engine anew costs more than most files' tests do. So a test must put back any global it changes.
          isolate: false,
          // Real hooks give up after 0.8 s, which a busy machine can miss. The report marks a test that needed this.
          retry: 1,
          unstubEnvs: true,
          unstubGlobals: true,
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 20_000 } },
        },
      },
      {
        extends: true,
        test: {
          name: "live",
          include: ["test/live/**/*.test.ts"],
          // These spend over half their time waiting for a host.
          maxWorkers: 2 * CORES,
          sequence: { groupOrder: 1 },
          // Real hosts have real deadlines, which a busy machine can miss. The report marks a test that needed this.
          retry: 1,
          testTimeout: 240_000,
          hookTimeout: 240_000,
          expect: { poll: { timeout: 90_000, interval: 200 } },
        },
      },
    ],
  },
});
