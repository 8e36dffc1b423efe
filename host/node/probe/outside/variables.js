// Sets a variable for one run. `watchVariables` puts it back.
'use strict';

/** @type {Set<string>} Those that have been read since a scene set them. */
const consulted = new Set();

/** @type {Record<string, import('./stage.js').Act>} */
const acts = {
  variable(stage, name, [, value]) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
    consulted.delete(name);
    stage.uses.push(() => consulted.has(name));
  },
};

module.exports = { acts, noteReading: (/** @type {string} */ name) => void consulted.add(name) };
