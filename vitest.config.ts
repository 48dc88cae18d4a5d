import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const source = (path: string): string => fileURLToPath(new URL(`src/${path}`, import.meta.url));

const CORES = Math.min(availableParallelism(), 8);

/** A long file that starts last keeps the whole run waiting, and a new machine has no timings to go by. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number =>
      Number(/test\/(process|promises|live\/(hosts|topic|turns|forge))/.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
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
    sequence: { sequencer: SlowFirst },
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
