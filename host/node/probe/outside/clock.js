// Fake timers: the time stands still, but for the steps that let it pass.
'use strict';

const { state } = require('../signs.js');
const { fireTimers, nextTimer, world } = require('../world.js');

/** The host prints the same time. */
const START = Date.parse('2024-01-15T12:00:00Z');

/** In milliseconds, as the runners' fake timers have it. */
const FRAME = 16;

/** @returns {number | null} Null unless the clock stands still. */
function fixedTime() {
  [world.isClockUsed, state.isTimed] = [true, !world.isFrozen];
  return world.isFrozen ? START + world.now : null;
}

/** @param {import('./stage.js').Stage} stage */
function fakeFrames(stage) {
  const page = /** @type {any} */ (globalThis);
  const { requestAnimationFrame, cancelAnimationFrame } = page;
  if (!requestAnimationFrame) return;
  page.requestAnimationFrame = (/** @type {Function} */ draw) =>
    setTimeout(() => draw(world.now), FRAME);
  page.cancelAnimationFrame = clearTimeout;
  stage.undoings.push(() => Object.assign(page, { requestAnimationFrame, cancelAnimationFrame }));
}

/** @type {Record<string, import('./stage.js').Act>} */
const acts = {
  clock(stage) {
    world.isFrozen = true;
    fakeFrames(stage);
    stage.uses.push(() => world.isClockUsed);
    stage.watchers.push(() => (world.unwound ? [['elapsed', world.now]] : []));
  },
  wait: (stage, _, [, time]) => stage.perform(() => fireTimers(world.now + time)),
};

/** @returns {unknown[][]} Hints at what the time would have to do for more to happen. */
function clockHints() {
  const next = nextTimer();
  return [
    ...(next ? [['timer', null, Math.max(1, next.due - world.now)]] : []),
    ...(world.isClockUsed && !world.isFrozen ? [['need', 'clock', '']] : []),
  ];
}

module.exports = { acts, fixedTime, clockHints };
