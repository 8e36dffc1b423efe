// Renders a hook or a component with the package's own Testing Library, and acts on it.
'use strict';

const { signatureOf } = require('../shapes.js');
const { eventKeys, openPage } = require('./page.js');
const { standIns } = require('./seams.js');

/** @typedef {import('./stage.js').Stage} Stage */
/** @typedef {import('./stage.js').Shown} Shown */

/** @type {(value: any) => [string, any][] | null} Its parts by their keys, if it is only a bundle of them. */
function partsOf(value) {
  const isBundle =
    Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype);
  const entries = isBundle ? Object.entries(value).filter(([key]) => !/^[_$]/.test(key)) : [];
  // As in `[count, { increment }]`.
  const acts = (/** @type {unknown} */ one) =>
    typeof one === 'function' || (Array.isArray(value) && !Array.isArray(one) && partsOf(one));
  return entries.some(([, one]) => acts(one)) ? entries : null;
}

/** @type {(stage: Stage, tag: unknown, props: any) => unknown} Several children need no keys. */
function elementOf(stage, tag, { children = [], ...props }) {
  stage.hasBoundary ||= 'getDerivedStateFromError' in Object(tag);
  return stage.builder.known.tools.react.createElement(tag, props, ...[children].flat());
}

function Broken() {
  throw new Error('failed');
}

class Rendered {
  /** @type {any} What Testing Library gave. */
  view = null;
  /** @type {Record<string, unknown>} The arguments or the props that have been changed since. */
  changed = {};
  renders = 0;
  isMounted = true;
  /** @type {Shown[]} What its last step gave, if that changed nothing. */
  gave = [];
  /** @type {() => unknown} */
  element = () => undefined;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.library = stage.builder.known.tools.library;
    stage.rendered = this;
    stage.watchers.push(() => [...this.gave, ...this.ofResult()]);
    openPage(stage);
    stage.undoings.push(() => this.library.cleanup());
  }

  /** @returns {Shown[]} */
  ofResult() {
    const { result } = this.view ?? {};
    if (!result || !this.isMounted) return [];
    /** @type {(value: unknown, keys: string[]) => Shown[]} */
    const shown = (value, keys) => {
      const parts = keys.length < 2 && partsOf(value);
      if (parts) return parts.flatMap(([key, one]) => shown(one, [...keys, key]));
      return typeof value === 'function' ? [] : [[{ current: keys.join('.') || null }, value]];
    };
    return shown(result.current, []);
  }

  /** @param {() => unknown} render */
  async mount(render) {
    const step = this.stage.builder.results.length;
    this.view = render();
    await this.stage.settle(step);
    return this;
  }

  /** What a program can do next. */
  shape() {
    const current = this.view?.result?.current;
    /** @type {(parts: [string, any][], depth: number) => object[]} */
    const actions = (parts, depth) =>
      parts.flatMap(([key, one]) => {
        if (typeof one === 'function' && !/^[_$]/.test(key))
          return [{ key, act: 'invoke', signature: signatureOf(one) }];
        const inner = depth > 0 ? (partsOf(one) ?? []) : [];
        return actions(
          inner.map(([name, part]) => [`${key}.${name}`, part]),
          depth - 1,
        );
      });
    /** @type {[string, unknown][]} */
    const own = typeof current === 'function' ? [['', current], ...Object.entries(current)] : [];
    const members = [
      ...(this.isMounted ? actions([...own, ...(partsOf(current) ?? [])], 1) : []),
      ...eventKeys(this.stage).map((key) => ({ key, act: 'fire' })),
      ...[...standIns.keys()]
        .filter((code) => listenerOf(this.stage, code))
        .map((key) => ({ key, act: 'notify' })),
    ];
    return { name: 'Rendered', signature: null, members };
  }
}

/** @type {(stage: Stage, code: string) => Function | undefined} The one that a stub was last given first. */
function listenerOf({ asked, stubs }, code) {
  const [first] = asked[stubs.indexOf(standIns.get(code))]?.calls.at(-1) ?? [];
  return typeof first === 'function' ? first : undefined;
}

/** @type {Record<string, import('./stage.js').Act>} */
const acts = {
  provider(stage) {
    const given = stage.builder.remaker();
    stage.provider = (/** @type {any} */ { children }) => ((stage.wrapped = children), given()[0]);
  },
  hook(stage, code) {
    const [rendered, { builder, provider: wrapper }] = [new Rendered(stage), stage];
    const [hook, given] = [builder.piece(code)(), builder.remaker()];
    // As in a test, where the arguments are written inside the function that renders.
    function render() {
      const values = Object.assign(given(), rendered.changed);
      const before = stage.asked.map(({ calls }) => calls.length);
      const result = hook(...values);
      rendered.renders++;
      // React may render as often as it likes, so what is called then is only asked for a value.
      stage.asked.forEach((one, at) => (one.isEffect &&= one.calls.length === before[at]));
      return result;
    }
    return rendered.mount(() => rendered.library.renderHook(render, { wrapper }));
  },
  render(stage, code) {
    const [rendered, { builder, provider: wrapper }] = [new Rendered(stage), stage];
    const [component, given] = [builder.piece(code)(), builder.remaker()];
    rendered.element = () => elementOf(stage, component, { ...given()[0], ...rendered.changed });
    return rendered.mount(() => rendered.library.render(rendered.element(), { wrapper }));
  },
  async invoke(stage, key, [rendered, ...given]) {
    const [keys, { renders }] = [key ? key.split('.') : [], rendered];
    const holders = [rendered.view.result];
    for (const one of ['current', ...keys]) holders.unshift(holders[0][one]);
    /** @type {unknown} */
    let result;
    rendered.gave = [];
    await stage.perform(() => (result = Reflect.apply(holders[0], holders[1], given)));
    if (result instanceof Promise) stage.settling.push(stage.builder.results.length);
    else if (result !== undefined && renders === rendered.renders)
      rendered.gave = [['gives', result]];
  },
  rerender(stage, key, [rendered, value]) {
    Object.assign(rendered, { gave: [] }).changed[key] = value;
    return stage.perform(() => rendered.view.rerender(rendered.element()));
  },
  unmount(stage, _, [rendered]) {
    Object.assign(rendered, { gave: [], isMounted: false });
    return stage.perform(() => rendered.view.unmount());
  },
  notify: (stage, code, [, entry]) => stage.perform(() => listenerOf(stage, code)?.([entry])),
};

module.exports = { acts, Broken, elementOf, Rendered };
