import { defineConfig } from 'vitest/config';

const folders = '{packages,apps,internal,examples,bench,test}';
const generated = ['**/node_modules/**', '**/dist/**', '**/fixtures/**'];
const integration = `${folders}/**/*.integration.test.ts`;

export default defineConfig({
  test: {
    // Built packages are loaded by Node itself, as they are for users.
    server: { deps: { external: [/\/(packages|apps)\/[^/]+\/dist\//] } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: [`${folders}/**/*.test.ts`],
          exclude: [...generated, integration],
          // The default leaves a core free, which on two cores is half the machine.
          maxWorkers: '100%',
          testTimeout: 60_000,
          hookTimeout: 60_000,
          typecheck: {
            enabled: true,
            include: ['packages/*/src/**/*.test-d.ts'],
            tsconfig: 'tsconfig.type-tests.json',
          },
        },
      },
      {
        extends: true,
        test: {
          name: 'integration',
          include: [integration],
          exclude: generated,
          testTimeout: 600_000,
          hookTimeout: 600_000,
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
