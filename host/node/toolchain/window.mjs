// A last pair of import hooks, which shows what the hooks before it make of a specifier or a file.
// To import `testwright:N,QUESTION` is to ask, and the default export is the answer.

/** @param {string} url */
const read = (url) => JSON.parse(decodeURIComponent(url.slice(url.indexOf(',') + 1)));

/** @type {(value: any, next: (value: any) => any) => any} In this thread, hooks must not wait. */
const then = (value, next) => (value instanceof Promise ? value.then(next) : next(value));

/** @type {import('node:module').ResolveHookSync} */
export function resolve(specifier, context, next) {
  if (!specifier.startsWith('testwright:')) return next(specifier, context);
  const question = read(specifier);
  const found = next(question.url ?? question.specifier, { ...context, parentURL: question.from });
  return then(found, ({ url, format }) => {
    const told = encodeURIComponent(JSON.stringify({ url, format, loads: 'url' in question }));
    return { url: `${specifier.split(',')[0]},${told}`, shortCircuit: true };
  });
}

/** @type {import('node:module').LoadHookSync} */
export function load(address, context, next) {
  if (!address.startsWith('testwright:')) return next(address, context);
  const { url, format, loads } = read(address);
  /** @param {unknown} answer */
  const give = (answer) => ({
    format: 'module',
    source: `export default ${JSON.stringify(answer)};`,
    shortCircuit: true,
  });
  if (!loads) return give(url);
  return then(next(url, { ...context, format }), (loaded) =>
    give({ format: loaded.format, source: Buffer.from(loaded.source ?? '').toString() }),
  );
}
