// The steps in which a program meets the outside, by the names that the host gives them.
'use strict';

/** @type {Record<string, import('./stage.js').Act>} */
const ACTS = {
  ...require('./clock.js').acts,
  ...require('./page.js').acts,
  ...require('./react.js').acts,
  ...require('./requests.js').acts,
  ...require('./seams.js').acts,
  ...require('./variables.js').acts,
  // The host has it written with the program's other files.
  file() {},
  server: (stage, code) => stage.builder.piece(code)(),
};

module.exports = { ACTS };
