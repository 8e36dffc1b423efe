declare const vi: { runAllTimersAsync(): Promise<unknown> };

async function runTimers<T>(work: Promise<T>) {
  await Promise.allSettled([work, vi.runAllTimersAsync()]);
  return work;
}
