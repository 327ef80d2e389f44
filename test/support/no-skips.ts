import { noCorpus } from './corpus.ts';

/** Under `CI=true` a skipped test fails the run, unless all that it lacks is the corpus, which is kept elsewhere. */
export default class NoSkips {
  onTestRunEnd(modules) {
    if (process.env.CI !== 'true') return;
    const skipped = modules
      .flatMap(({ children }) => [...children.allTests('skipped')])
      .filter((test) => test.result().note !== noCorpus);
    for (const test of skipped) {
      console.error(
        `Skipped under CI: ${test.module.relativeModuleId} > ${test.fullName}. ${test.result().note ?? ''}`,
      );
      process.exitCode = 1;
    }
  }
}
