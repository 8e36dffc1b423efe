import { mock } from 'node:test';

async function runNodeTimers<T>(work: Promise<T>) {
  let isOver = false;
  void Promise.allSettled([work]).then(() => (isOver = true));
  for (let turn = 0; turn < 30; turn++) {
    await new Promise((resolve) => setImmediate(resolve));
    if (isOver) break;
    mock.timers.runAll();
  }
  return work;
}
